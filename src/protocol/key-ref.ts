import { shellCommand } from './shell-command.ts';

export interface KeyRef {
  kind: 'dedup' | 'once';
  store: string;
  key: string;
  /** For a `once` key that has no `key` of its own: the way to its step from the `dedup` item or run that `key` names. */
  path?: string;
}

/** The key as users see and type it. */
export function displayKey({ key, path }: KeyRef): string {
  return path === undefined ? key : `${key}#${path}`;
}

/** One text for each key, by which to compare keys. */
export const nameOf = ({ kind, store, key, path }: KeyRef) => JSON.stringify([kind, store, key.normalize(), path]);

/** What to type to free a key. */
export function ledgerCommand(verb: 'forget' | 'redo' | 'reopen', ref: KeyRef): string {
  const names = [ref.store, displayKey(ref)];
  return shellCommand('pawl', 'ledger', verb, ...(names.some((name) => name.startsWith('-')) ? ['--'] : []), ...names);
}

/** What to type to settle an unknown key. */
export function resolveCommand(ref: KeyRef, ...flags: ['--done' | '--not-done', '--retry'?]): string {
  const names = [ref.store, displayKey(ref)];
  const given = flags.filter((flag) => flag !== undefined);
  const looksLikeOption = names.some((name) => name.startsWith('-'));
  return shellCommand('pawl', 'resolve', ...(looksLikeOption ? [...given, '--', ...names] : [...names, ...given]));
}
