export interface Budget {
  usd?: number;
  tokens?: number;
  steps?: number;
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** Null when the price of a model is not known. */
  usd: number | null;
}

export function addUsage(sum: Usage | undefined, more: Usage): Usage {
  if (!sum) return more;
  return {
    inputTokens: sum.inputTokens + more.inputTokens,
    outputTokens: sum.outputTokens + more.outputTokens,
    usd: sum.usd === null || more.usd === null ? null : sum.usd + more.usd,
  };
}
