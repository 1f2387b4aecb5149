import type { Finding } from '../problem.ts';

export type Path = readonly (string | number)[];

/** What a reader tells of the text as it goes. Offsets count UTF-16 units. */
export interface SyntaxListener {
  /** A map's key or a list's item, in the order written. */
  entry(path: Path, offset: number): void;
  /** Yields what the number is to be read as. */
  number(value: number, written: string, offset: number): number | string;
  finding(finding: Finding, offset: number): void;
}

/** Yields undefined when the text cannot be read, having told the listener why. */
export type SyntaxReader = (text: string, listener: SyntaxListener) => unknown;
