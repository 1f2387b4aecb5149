import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import type { Project } from './project.ts';
import { readText } from './read-text.ts';

/** `env` over the project's `.env`, which is read afresh. */
export function withDotEnv(project: Project, env: NodeJS.ProcessEnv): Record<string, string> {
  const file = join(project.root, '.env');
  const merged = existsSync(file) ? parse(readText(file)) : {};
  for (const [name, value] of Object.entries(env)) if (value !== undefined) merged[name] = value;
  return merged;
}
