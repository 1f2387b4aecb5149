/** The most that a step may bring into a run from one stream, reply or file. */
export const MAX_VALUE_BYTES = 100 * 2 ** 20;
export const MAX_VALUE_SIZE = '100 MB';
