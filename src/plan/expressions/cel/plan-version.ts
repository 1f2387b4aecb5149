let isOld = false;

/** Whether the expression belongs to a run that began on 0.1.0, whose replay needs the results that it had then. */
export const isVersion1 = () => isOld;

export function underVersion<T>(version: number, evaluate: () => T): T {
  const outer = isOld;
  isOld = version === 1;
  try {
    return evaluate();
  } finally {
    isOld = outer;
  }
}
