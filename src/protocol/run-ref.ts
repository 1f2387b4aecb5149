/** One run for good. Temporal lets a workflow ID be used again, so the ID alone does not name it. */
export interface RunRef {
  runId: string;
  /** Temporal's id for the first execution, which continue-as-new keeps. */
  chain: string;
}

/** What the keys that belong to one run are filed under. */
export const runKeyOf = ({ runId, chain }: RunRef) => `${runId}@${chain.slice(-8)}`;

export const runIdInKey = (name: string) => /^(.+)@[0-9a-f]{8}$/s.exec(name)?.[1];
