import type { Value } from '../protocol/value.ts';

/** A value whose `{{ expressions }}` have been found but not yet evaluated. */
export type Template =
  | { value: Value }
  /** Keeps the type of its result. */
  | { expr: string }
  /** Always yields text. In a `url`, a value cannot leave the place where it stands, and in `html` it is escaped. */
  | { text: (string | { expr: string })[]; url?: true; html?: true }
  /** Yields `otherwise`, and leaves `use` unevaluated, unless `when` is true. */
  | { when: Template; use: Template; otherwise: Value }
  | { list: Template[] }
  | { map: Record<string, Template> };
