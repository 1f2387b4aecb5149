import { readFileSync } from 'node:fs';

export async function read(path: string): Promise<string> {
  return readFileSync(path, 'utf8');
}
