import { TextDecoder } from '@exodus/bytes/encoding.js';
import { holdOf, isExact } from '../../plan/keepers/key-transitions.ts';
import type { KeyEntry } from '../../protocol/ledger.ts';

/* Release 0.1.0 changed some values on their way in, and so stored their items under other keys than they have now. */

/** Each character stands at the place of its byte. */
const WINDOWS_1252 = new TextDecoder('windows-1252').decode(Uint8Array.from({ length: 256 }, (_, byte) => byte));

/** The other keys under which 0.1.0 may have stored this one. */
export function formerKeys(key: string): string[] {
  const rounded = key.replace(/\d{16,}/g, (digits) => String(Number(digits)));
  // As YAML read 08989 and +4930123456. 1.10 is left out, as 1.1 is most likely another release.
  const asNumber = key.replace(/^[+0]\d+$/, (code) => String(Number(code)));
  return [...new Set([rounded, asNumber, ...misread(key)])].filter((former) => former !== key);
}

/** Windows-1252 was read as Latin-1 if a header declared it, and otherwise as UTF-8. */
function misread(key: string): string[] {
  const bytes = [...key].map((character) => WINDOWS_1252.indexOf(character));
  if (bytes.includes(-1)) return [];
  const asUtf8 = Buffer.from(bytes).toString();
  return [Buffer.from(bytes).toString('latin1'), ...(asUtf8.includes('\ufffd') ? [asUtf8] : [])];
}

/** Whether 0.1.0 may have stored this entry, which lies under a former key. */
export function mayBeFormer(entry: KeyEntry): boolean {
  if (entry.state === 'free' || isExact(entry)) return false;
  // An export does not say which release stored a short number, so only the hold of a run can tell.
  return holdOf(entry) !== undefined || !/^\d{1,15}$/.test(entry.ref.key);
}
