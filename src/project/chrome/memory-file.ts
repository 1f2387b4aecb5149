import { mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { z } from 'zod';

/** A note about a browser. One that is missing or damaged reads as undefined. A `lasting` one outlasts a power cut. */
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
