/**
 * What keeps one bad definition or run from stalling the others. docs/reference/limits.md states each of these.
 * Workflow code reads most of them, so a change to one changes how open runs replay.
 */
export const LIMITS = {
  definitionBytes: 5 * 2 ** 20,
  /** How deeply lists and maps may nest, in a file or a value. */
  nesting: 200,
  /** How often YAML may repeat an anchor, counting the aliases within it. */
  yamlAliases: 10_000,
  /** The size of one value, and of what a step brings in from one stream, reply or file. */
  valueBytes: 100 * 2 ** 20,
  /** The size of all that a run holds when it continues as new. V8 makes no JSON over 512 MB. */
  runBytes: 250 * 2 ** 20,
  /** The operations of one expression, which take a few tenths of a second. */
  operations: 2_000_000,
  /** The most items that `each` takes and `range` makes. */
  items: 100_000,
  /** The most parts that `split` makes. */
  parts: 1_000_000,
  /** The longest text that `weightedLength` takes: far more than any post holds. */
  weighedChars: 300_000,
  callDepth: 50,
  /** Items, branches and agents that are alive at once in one run. */
  threads: 2000,
  /** The size of a Raymond archive, packed or unpacked. */
  zipBytes: 50 * 2 ** 20,
  zipFiles: 5000,
} as const;

export const megabytes = (bytes: number) => `${Math.round(bytes / 2 ** 20)} MB`;

/** Writes a number as 10,000, whatever the locale. */
export const grouped = (count: number) => String(count).replace(/\B(?=(\d{3})+$)/g, ',');
