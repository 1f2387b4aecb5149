export { decodeAnyText, decodeText } from '../../formats/source/decode-text.ts';
