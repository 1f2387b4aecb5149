import { readTargets } from '../../project/chrome/browser-targets.ts';
import { environmentOf } from '../../project/folder/dot-env.ts';
import type { Project } from '../../project/folder/project.ts';

const MOST_TABLES = 100;

/** The browser targets that a recording can use, and the tables near the project's root. */
export async function recordingChoices(project: Project) {
  const { glob } = await import('tinyglobby');
  const options = { cwd: project.root, deep: 2, caseSensitiveMatch: false, ignore: ['**/node_modules', '**/~$*'] };
  const tables = await glob('**/*.{csv,tsv,xlsx}', options);
  const platforms = Object.keys(readTargets(project, environmentOf(project)));
  return { platforms, tables: tables.sort().slice(0, MOST_TABLES) };
}
