import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where pawl keeps its own copy of a program. All of a user's projects share it. */
export function cachedProgram(name: string, env: NodeJS.ProcessEnv): string {
  return join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'pawl', 'bin', name);
}
