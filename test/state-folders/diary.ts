import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

/** The journal of appends knows a file by its whole path, so its recording and its test must agree on one. */
export const DIARY = '/tmp/pawl-recorded-append/diary.txt';

export function layOutDiary(text: string): void {
  mkdirSync(dirname(DIARY), { recursive: true });
  writeFileAtomic.sync(DIARY, text);
}
