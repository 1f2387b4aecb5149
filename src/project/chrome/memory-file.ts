import { mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { z } from 'zod';

/** A small JSON file, which reads as undefined if it is missing or damaged. A `lasting` one survives a power cut. */
export function memoryFile<Shape>(file: string, schema: z.ZodType<Shape>, { lasting = false } = {}) {
  return {
    file,
    read(): Shape | undefined {
      try {
        return schema.parse(JSON.parse(readFileSync(file, 'utf8')));
      } catch {
        return undefined;
      }
    },
    write(value: Shape): void {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      writeFileAtomic.sync(file, JSON.stringify(value), { fsync: lasting });
    },
  };
}
