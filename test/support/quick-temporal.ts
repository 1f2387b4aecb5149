import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/**
 * A script in `folder` that runs `program` through Linux's dynamic loader, or `program` itself where that cannot be done.
 * More than half of a server's start goes on an MD5 of its own 600 MB executable, which only labels its internal
 * workers. Started this way, it is the same server with the same pid, and takes the small loader for its executable.
 */
export function quickTemporal(program: string, folder: string): string {
  const { sharedObjects } = process.report.getReport() as { sharedObjects: string[] };
  const loader = sharedObjects.find((file) => file.includes('/ld-linux'));
  if (!loader || spawnSync(loader, [program, '--version']).status !== 0) return program;
  const script = join(folder, 'temporal');
  writeFileSync(script, `#!/bin/sh\nexec ${quoted(loader)} ${quoted(program)} "$@"\n`, { mode: 0o755 });
  return script;
}
