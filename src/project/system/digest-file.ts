import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';

/** 64 bits of the file's SHA-256, in hex. */
export async function digestFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex').slice(0, 16);
}
