import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import type { BrowserTarget } from '../../project/browser-targets.ts';
import type { Project } from '../../project/project.ts';
import { runFolder } from '../../project/run-files.ts';
import type { StepContext } from '../step-runner.ts';

/** `settledBy` is the run whose step last left the tab at `url`. It is absent while a step is under way or cut off. */
const tabSchema = z.object({ targetId: z.string(), url: z.string().optional(), settledBy: z.string().optional() });
const placeSchema = z.object({ url: z.string() });

const SECRET_URLS_KEPT = 200;
/** By the file that has them masked. */
const secretUrls = new Map<string, string>();

/** What a new worker needs to know about pawl's tab in a profile. */
export function tabMemory(project: Project, target: BrowserTarget) {
  return memory(join(project.stateDir, 'browser', fileName(target)), tabSchema);
}

/** Where one run's last step left off. Other runs may have had the tab since. A new worker finds its secrets masked. */
export function placeMemory({ project, runId, mask }: StepContext, target: BrowserTarget) {
  const { file, read, write } = memory(join(runFolder(project, runId), fileName(target)), placeSchema);
  return {
    read(): string | undefined {
      const [written, whole] = [read()?.url, secretUrls.get(file)];
      return whole && mask(whole) === written ? whole : written;
    },
    write(url: string): void {
      secretUrls.delete(file);
      if (mask(url) !== url) secretUrls.set(file, url);
      for (const oldest of [...secretUrls.keys()].slice(0, -SECRET_URLS_KEPT)) secretUrls.delete(oldest);
      write({ url: mask(url) });
    },
  };
}

function fileName({ profile, cdpPort }: BrowserTarget): string {
  return `tab-${cdpPort}-${createHash('sha256').update(profile).digest('hex').slice(0, 12)}.json`;
}

function memory<Shape>(file: string, schema: z.ZodType<Shape>) {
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
      // No tab survives a power cut, so there is nothing to sync for.
      writeFileAtomic.sync(file, JSON.stringify(value), { fsync: false });
    },
  };
}
