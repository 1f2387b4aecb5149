import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

/** A Raymond run names its files by their whole path, so its recording and its test must agree on one. */
export const RAYMOND_FOLDER = '/tmp/pawl-recorded-raymond';

/** The run waits at ASK, inside a call, so it needs its return stack and its file to finish. */
const states = {
  START: { sh: `echo '<call return="END">ASK</call>'` },
  ASK: { sh: `echo '<ask next="GREET">Name?</ask>'` },
  GREET: { sh: 'echo "<result>Hello, $RAYMOND_INPUT</result>"' },
  END: { sh: 'echo "<result>$RAYMOND_INPUT!</result>"' },
};

export function layOutRaymond(): string {
  const file = join(RAYMOND_FOLDER, 'greet.yaml');
  mkdirSync(RAYMOND_FOLDER, { recursive: true });
  writeFileAtomic.sync(file, JSON.stringify({ states }));
  return file;
}
