// What the command line needs of `formats/`, which it may not import itself. These load quickly, as the rest does not.
export { formatProblem } from '../../formats/problem.ts';
export { decodeAnyText, decodeText } from '../../formats/source/decode-text.ts';
