import { join } from 'node:path';
import { parse } from 'dotenv';
import { checkDotEnv } from '../../formats/check-dot-env.ts';
import type { Problem } from '../../formats/problem.ts';
import { readAnyText } from '../system/read-text.ts';
import { statOf } from '../system/stat-of.ts';
import { isDrill } from './drill-files.ts';
import { type Project, shellOf } from './project.ts';
import { isOfMachine, variablesIn } from './variable-kinds.ts';

/** Merges `env` over the project's `.env`, which is read afresh. */
export function withDotEnv(project: Project, env: NodeJS.ProcessEnv): Record<string, string> {
  return { ...parse(readDotEnv(project) ?? ''), ...variablesIn(env) };
}

/** The caller's environment over the project's `.env`. */
export const environmentOf = (project: Project) => withDotEnv(project, shellOf(project).env);

/** Where values lie, metrics are served and so on. A drill takes none of these, so that it shares nothing. */
export const operatorSettings = (project: Project) => (isDrill(project) ? {} : environmentOf(project));

/** The variables to which `.env` gives another value than `env` does, apart from pawl's and the machine's settings. */
export function atOddsWithDotEnv(project: Project, env: NodeJS.ProcessEnv): string[] {
  return Object.entries(withDotEnv(project, {}))
    .filter(([name, value]) => (env[name] ?? value) !== value && !isOfMachine(name))
    .map(([name]) => name);
}

/** The slips in `.env`. None is an error: every command reads the file, and it must stay possible to stop a run. */
export const dotEnvWarnings = (project: Project): Problem[] => checkDotEnv('.env', readDotEnv(project) ?? '');

/** The text of `.env`, if there is such a file. A folder of that name is a Python environment. */
export function readDotEnv({ root }: Project): string | undefined {
  const file = join(root, '.env');
  return statOf(file)?.isDirectory() === false ? readAnyText(file) : undefined;
}
