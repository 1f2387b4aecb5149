export { type ErrorCode, PawlError } from '../protocol/errors.ts';
export type {
  Budget,
  InboxItem,
  LogEntry,
  RunProgress,
  RunReason,
  RunRecord,
  RunStatus,
  Usage,
} from '../protocol/run.ts';
export type { Value, ValueMap } from '../protocol/value.ts';
export type { LedgerExport } from './ledger-file.ts';
export { type Ledger, Pawl } from './pawl.ts';
export type * from './types.ts';
