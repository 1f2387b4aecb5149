import { accessSync, constants, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { quoteConfig, quoteText } from '../../../formats/native/quote.ts';
import { decodeText, encodeLike } from '../../../formats/source/decode-text.ts';
import { entryAt, replaceEntry } from '../../../formats/source/replace-entry.ts';
import { explaining, PawlError } from '../../../protocol/errors.ts';
import { type Holder, isRenaming, type TargetChange } from '../../../protocol/repair.ts';
import { mapStrings, type Value } from '../../../protocol/value.ts';
import type { Project } from '../../folder/project.ts';
import { readSource } from '../read-source.ts';

const SPELLINGS = { all: quoteText, env: quoteConfig, nothing: (text: string) => text };

/** The target as that entry must spell it, so that nothing in it is filled in. */
const spelled = ({ fills }: Holder, target: Value) => mapStrings(target, SPELLINGS[fills]);

export function holds(project: Project, holder: Holder, target: Value): boolean {
  const { value } = readSource(project, resolve(project.root, holder.file));
  return isDeepStrictEqual(entryAt(value, holder.path), spelled(holder, target));
}

/**
 * Writes the new targets into the files that hold the old ones. It can be repeated.
 * @throws PawlError `refused`, with no file changed, if one of them cannot be written.
 */
export function rewriteTargets(project: Project, changes: TargetChange[]): void {
  for (const [path, { bytes, text }] of editedFiles(project, changes)) {
    explaining(`Cannot write ${path}`, () => writeFileAtomic.sync(path, encodeLike(bytes, text)));
  }
}

/** By path: what each file holds, and the text that `rewriteTargets` would give it. It throws as that does. */
export function editedFiles(project: Project, changes: TargetChange[]) {
  const edited = new Map<string, { bytes: Buffer; text: string }>();
  for (const { holder, from, to } of changes.filter(isRenaming)) {
    if (holds(project, holder, to)) continue;
    const refuse = (why: string) =>
      new PawlError(
        'refused',
        `Nothing changed: ${holder.file} ${why}. Write ${JSON.stringify(spelled(holder, to))} there yourself, and ` +
          'approve again. Or reject the repair, and retry the run.',
      );
    if (!holds(project, holder, from))
      throw refuse(`no longer has ${JSON.stringify(from)} at ${holder.path.join('.')}`);
    const path = resolve(project.root, holder.file);
    explaining(`Cannot write ${holder.file}`, () => accessSync(path, constants.W_OK));
    const bytes = readFileSync(path);
    const text = replaceEntry(path, edited.get(path)?.text ?? decodeText(bytes), holder.path, spelled(holder, to));
    if (text === undefined) throw refuse(`has ${holder.path.join('.')} in a form that pawl cannot edit`);
    edited.set(path, { bytes, text });
  }
  return edited;
}
