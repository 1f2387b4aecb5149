import { join } from 'node:path';
import { z } from 'zod';
import type { BrowserTarget } from '../../project/chrome/browser-targets.ts';
import { memoryFile } from '../../project/chrome/memory-file.ts';
import { tabFileName } from '../../project/chrome/tab-memory.ts';
import { runFolder } from '../../project/folder/run-files.ts';
import type { StepContext } from '../step-runner.ts';

const placeSchema = z.object({ url: z.string() });

const SECRET_URLS_KEPT = 200;
/** URLs that hold a secret stay in memory, under the name of the file that has them masked. */
const secretUrls = new Map<string, string>();

/** Where one run's last step left off. Other runs may have had the tab since. A new worker finds its secrets masked. */
export function placeMemory({ project, runId, mask }: StepContext, target: BrowserTarget) {
  const { file, read, write } = memoryFile(join(runFolder(project, runId), tabFileName(target)), placeSchema);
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
