import type { Command } from 'commander';

/**
 * In the order of `--help`. Every call loads all of these files, so a command imports what is slow to load
 * (Temporal, the formats, the worker) inside its action.
 */
export const COMMANDS: ((program: Command) => void)[] = [];
