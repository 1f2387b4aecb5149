import type { Command } from 'commander';
import { register as doctor } from './doctor.ts';
import { register as down } from './down.ts';
import { register as init } from './init.ts';
import { register as up } from './up.ts';

/**
 * In the order of `--help`. Every call loads all of these files, so a command imports what is slow to load
 * (Temporal, the formats, the worker) inside its action.
 */
export const COMMANDS: ((program: Command) => void)[] = [init, up, down, doctor];
