import { hiderOf } from '../activities/browser/repair/private-text.ts';
import { spotKeys } from '../activities/browser/repair/spots.ts';
import { TargetMemory } from '../activities/browser/repair/target-memory.ts';
import { fitToKeep } from '../project/chrome/repair/remember-element.ts';
import type { Project } from '../project/folder/project.ts';
import type { Composition } from './compose.ts';
import { isFill } from './gesture.ts';

/** Notes what each recorded target matched, as a run does. The site may change before the first run. */
export function rememberTargets(
  project: Project,
  platform: string,
  file: string,
  { steps }: Composition,
  secrets: string[],
): void {
  const typed = [...steps.values()]
    .flat()
    .filter(isFill)
    .map(({ text }) => text);
  const hide = hiderOf([...secrets, ...typed]);
  for (const [name, gestures] of steps) {
    const memory = new TargetMemory(project, platform, { file, name });
    const keyOf = spotKeys();
    for (const gesture of gestures) {
      const key = 'target' in gesture && keyOf([gesture.verb], gesture.target);
      if (key && gesture.element) memory.note(key, { element: fitToKeep(gesture.element, hide) });
    }
    memory.save();
  }
}
