import { note } from './output.ts';
import { plain } from './text.ts';

/** Says what pawl waits for on its way down. */
export function noteWait(steps: string): void {
  note(plain(`Waiting for ${steps}. \`pawl down --now\` does not wait, and leaves unknown whether a step acted.`));
}
