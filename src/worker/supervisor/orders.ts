/** The signals by which the supervisor tells a worker to take no more work and end. */
export const ORDERS = {
  /** It finishes its steps, and serves the ledger for as long as they need it. */
  finish: 'SIGTERM',
  /** It finishes its steps, and leaves the ledger to its successor. */
  handOver: 'SIGUSR2',
  /** Its steps are cut off. */
  cut: 'SIGINT',
} as const;
