import { isScalar, isSeq, type Scalar } from 'yaml';
import type { Path } from './syntax.ts';

/* YAML reads much as a number that people mean as text: the postcode 08989 as 8989, and the version 1.10 as 1.1. */

/** A postcode, a phone number, a hexadecimal id or a commit's hash. Nobody writes an amount so. */
const CODE = /^(-?0\d+|\+\d+|0[xo][\da-f]+|(\d{3,}|0\d*)e\d+|\d+e\d{3,})$/i;
const VERSION_KEY = /version|release|^(tag|ref)s?$/i;
/** What lies in these reaches a program or a site as text. */
const SENT_AS_TEXT = ['exec', 'env', 'query', 'headers', 'form'];
/** Settings that can only be numbers. */
const AMOUNT_KEY = /^(temperature|usd|top_p|budget)$|tokens$/i;

/** Whether a number would be written otherwise than it was typed, as 0.50 would. */
export const readsOtherwise = ({ value, source = '', tag }: Scalar) =>
  !tag && typeof value === 'number' && String(value) !== source && /\d/.test(source);

/** Whether such a number is text, an amount, or could be either. */
export function meaningOf({ source = '' }: Scalar, path: Path, parent: unknown): 'text' | 'amount' | 'unclear' {
  if (CODE.test(source) || SENT_AS_TEXT.includes(String(path.at(-2)))) return 'text';
  const key = String(path.findLast((part) => typeof part === 'string'));
  if (AMOUNT_KEY.test(key)) return 'amount';
  return VERSION_KEY.test(key) || isAmongVersions(source, parent) ? 'text' : 'unclear';
}

/** As 1.10 is next to 1.9 or 1.9.2. A list of amounts has as many decimals in each. */
function isAmongVersions(source: string, parent: unknown): boolean {
  const major = /^[1-9]\d*\.(?=[1-9]\d*0$)/.exec(source)?.[0];
  if (!major || !isSeq(parent)) return false;
  const others = parent.items.slice(0, 100).map((item) => (isScalar(item) && item.source) || '');
  return others.some(
    (other) => /^\d+\.\d+\.\d/.test(other) || (other.startsWith(major) && other.length < source.length),
  );
}
