import { join } from 'node:path';
import type { Problem } from '../../../formats/problem.ts';
import { readDotEnv, withDotEnv } from '../../../project/folder/dot-env.ts';
import type { Project } from '../../../project/folder/project.ts';

/** A `.env` that names no endpoint means DeepSeek to LocoAgent's automations, and OpenAI to pawl. */
export function checkEndpoint(project: Project, root: string): Problem[] {
  const old = { ...project, root };
  const [theirs, ours] = [withDotEnv(old, {}), withDotEnv(project, {})];
  if (!theirs.OPENAI_API_KEY?.trim() || ours.OPENAI_BASE_URL?.trim()) return [];
  const baseUrl = theirs.OPENAI_BASE_URL?.trim();
  const settings = baseUrl
    ? 'the OPENAI_BASE_URL of that file'
    : `OPENAI_BASE_URL=https://api.deepseek.com${theirs.OPENAI_MODEL?.trim() ? '' : ' and OPENAI_MODEL=deepseek-v4-flash'}`;
  const line = (readDotEnv(old) ?? '')
    .split('\n')
    .findLastIndex((text) => /^\s*(export\s+)?OPENAI_API_KEY\b/.test(text));
  return [
    {
      severity: 'warning',
      file: join(root, '.env'),
      line: Math.max(line, 0) + 1,
      column: 1,
      message: `LocoAgent sent this key to ${baseUrl ? 'the endpoint named here' : 'DeepSeek'}, but pawl's default is OpenAI.`,
      hint: `To use the key with pawl, put ${settings} in ${join(project.root, '.env')}.`,
    },
  ];
}
