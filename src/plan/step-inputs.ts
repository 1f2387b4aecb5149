import type { Value, ValueMap } from '../protocol/value.ts';

/**
 * A path that a value cannot lead astray. Both parts are relative to the run's directory, unless absolute.
 * `within` is the folder that the definition's own text names ahead of the first expression, else `.`.
 * A path without expressions has none.
 */
export interface GuardedPath {
  path: string;
  within?: string;
}

interface ProcessInput {
  /** Null entries are left out; other values that are not text are passed as JSON. */
  env?: ValueMap;
  cwd?: string;
  stdin?: Value;
}

/** What each kind of activity is given, once the templates are evaluated. Runners check it, as values may be anything. */
export interface StepInputs {
  exec: ProcessInput & { argv: Value[] };
  shell: ProcessInput & { script: string };
  /** `script` is relative to the project's `workflows/`, unless absolute. `config` is not yet overlaid by the target. */
  executor: { script: string; config: ValueMap };
  http: {
    url: string;
    method?: string;
    query?: ValueMap;
    headers?: ValueMap;
    json?: Value;
    body?: string;
    bodyFile?: GuardedPath;
    form?: ValueMap;
    /** The entries that the definition's own text wrote as `{file: PATH}` in `form`; a value can never name a file. */
    formFiles?: Record<string, GuardedPath>;
    saveTo?: GuardedPath;
    expect?: { status?: number | number[]; contentType?: string };
  };
  /** Actions as `browser-actions.ts` has them. */
  browser: { actions: ValueMap[] };
  llm: { prompt: string; system?: string; model?: string; schema?: Value; temperature?: number; maxTokens?: number };
  read: { path: GuardedPath };
  write: { path: GuardedPath; text?: Value; json?: Value; append?: boolean };
}
