import { isRenaming, type Repair, type TargetChange } from './repair.ts';
import { isMap, type Value } from './value.ts';

/* A repair in the words of somebody who knows the site, and not its markup. */

/** What each answer to a repair will do. */
export function outcomesOfRepair({ changes, isLeft }: Repair): NonNullable<Repair['outcomes']> {
  const renamings = changes.filter(isRenaming);
  const files = [...new Set(renamings.map(({ holder }) => holder.file))];
  const written =
    files.length > 0
      ? `pawl writes the new target${renamings.length > 1 ? 's' : ''} into ${files.join(' and ')}.`
      : 'No file changes, and pawl takes the new element for the right one from now on.';
  return isLeft
    ? {
        approve: `${written} No run waits for this, and nothing is started.`,
        reject: 'No file changes, and pawl does not make this guess again.',
      }
    : {
        approve: `${written} The step that waits starts over, and the run goes on.`,
        reject: 'No file changes, and the step that waits fails.',
      };
}

const PURPOSES: Record<string, string> = {
  click: 'What the step clicks',
  fill: 'Where the step types',
  select: 'Where the step chooses',
  check: 'The box that the step sets',
  upload: 'Where the step uploads',
  download: 'What the step downloads',
  extract: 'What the step reads',
  more: 'What leads to the next page',
  waitFor: 'What the step waits for',
};

export function purposeOf({ spot: { key }, verb }: TargetChange): string {
  const [first = '', field] = key;
  return first === 'fields'
    ? `What the step reads as “${field}”`
    : (PURPOSES[first] ?? `The target of the step's “${verb}”`);
}

const NOUNS: Record<string, string> = {
  a: 'link',
  button: 'button',
  input: 'control',
  textarea: 'text box',
  select: 'drop-down list',
  img: 'picture',
};

/** A change's `was` or `now`, of which `a "Next"` becomes `the link “Next”`. */
export function elementInWords(described: string): string {
  const [, tag = '', words] = /^([\w-]+) (".*")$/s.exec(described) ?? [];
  if (words) return `the ${NOUNS[tag] ?? (/^h\d$/.test(tag) ? 'heading' : 'element')} “${JSON.parse(words)}”`;
  const [bare, name = ''] = /^([\w-]+)(#.*)?$/.exec(described) ?? [];
  if (bare) return `${NOUNS[name] ? `a ${NOUNS[name]}` : 'an element'} without words`;
  // A field of a list is known only by its selector.
  return described.startsWith('"') ? 'the marked part of each row' : described;
}

/** Completes "Found by …". */
export function targetInWords(target: Value): string {
  if (Array.isArray(target)) return target.map(targetInWords).join(', or else by ');
  if (!isMap(target)) return `the selector ${target}`;
  const { role, name, label, text, testId, selector } = target;
  if (role !== undefined) return name === undefined ? `its role, ${role}` : `its role, ${role}, and its name “${name}”`;
  if (label !== undefined) return `its label “${label}”`;
  if (text !== undefined) return `its text “${text}”`;
  return testId === undefined ? targetInWords(selector ?? JSON.stringify(target)) : `its test id “${testId}”`;
}
