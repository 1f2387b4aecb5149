import { displayKey, type KeyRef } from '../protocol/ledger.ts';
import { shellWord } from './shell-word.ts';

/** What to type to settle an unknown key, short of `--done` or `--not-done`. */
export const resolveCommand = (ref: KeyRef) => `pawl resolve ${shellWord(ref.store)} ${shellWord(displayKey(ref))}`;
