import { basename } from 'node:path';

/** The interpreter and its arguments from a script's `#!` line. `env` is skipped, as a bare name is found on PATH. */
export function parseShebang(script: string): { program: string; args: string[] } | undefined {
  const words = /^\uFEFF?#!(.*)/.exec(script)?.[1]?.trim().split(/\s+/) ?? [];
  const [first = '', ...rest] = words;
  const wrapped = rest[0] === '-S' ? rest.slice(1) : rest;
  const plainEnv = basename(first) === 'env' && !/^-|=/.test(wrapped[0] ?? '');
  const [program, ...args] = plainEnv ? wrapped : words;
  return program ? { program, args } : undefined;
}
