import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Writable } from 'node:stream';
import { orUndefined } from '../../protocol/errors.ts';
import { endTree, TOOL_ENV, TREE_FUNCTIONS, TREE_ID_VARIABLE } from './process-tree.ts';

/** A child whose whole tree is killed when this process ends, even by SIGKILL. Finish with `end` or `release`. */
export interface TetheredProcess {
  /** The program itself, with no wrapper between: its pid, exit code, signal and `error` event are its own. */
  child: ChildProcess;
  /** SIGTERM to the whole tree, and SIGKILL after `graceMs` (default 2 s). Resolves once all of it is gone. */
  end(graceMs?: number): Promise<void>;
  /** Whether any process is still in the child's process group. */
  groupIsAlive(): boolean;
  /**
   * For a child that has exited: ends what it left in its process group, and lets go of daemons that left the group.
   * @returns How many processes it ended.
   */
  release(): Promise<number>;
}

const GRACE_MS = 2000;

/**
 * One detached shell watches over all tethered children, so a spawn costs only a few writes to its pipe. It follows
 * the roots that come and go there, and when the pipe closes it kills the trees of those that remain.
 */
const GUARD = `${TREE_FUNCTIONS}
trap '' HUP INT TERM
roots=$(awk '$1 == "+" { live[$2] } $1 == "-" { delete live[$2] } END { for (root in live) printf "%s ", root }')
[ -z "$roots" ] || for round in 1 2 3; do left=$(signal_members KILL $roots $left); done
`;

const guardedRoots = new Set<string>();
let guard: Writable | undefined;

/** Like `spawn`, in a session of its own. */
export function spawnTethered(
  program: string,
  args: string[],
  options: Pick<SpawnOptions, 'cwd' | 'stdio'> & { env: NodeJS.ProcessEnv },
): TetheredProcess {
  // The guard learns the id ahead of the spawn, so there is no moment at which the child runs unknown to it.
  const treeId = `t${randomUUID().replaceAll('-', '')}`;
  tether(treeId);
  let child: ChildProcess;
  try {
    child = spawn(program, args, { ...options, env: { ...options.env, [TREE_ID_VARIABLE]: treeId }, detached: true });
  } catch (error) {
    untether([treeId]);
    throw error;
  }
  const { pid } = child;
  if (pid !== undefined) tether(String(pid));
  const roots = pid === undefined ? [treeId] : [treeId, String(pid)];
  const groupIsAlive = () => pid !== undefined && hasMembers(pid);

  return {
    child,
    groupIsAlive,
    async end(graceMs = GRACE_MS) {
      await endTree(roots, graceMs);
      untether(roots);
    },
    async release() {
      const ended = groupIsAlive() ? await endTree([String(pid)], GRACE_MS) : 0;
      untether(roots);
      return ended;
    },
  };
}

/** SIGTERM to the tree of every tethered child, and SIGKILL after 2 s. For a process that is about to end. */
export async function endAllTethered(): Promise<void> {
  if (guardedRoots.size > 0) await endTree([...guardedRoots], GRACE_MS);
}

const hasMembers = (group: number) => orUndefined(() => process.kill(-group, 0)) ?? false;

function tether(root: string): void {
  guard ??= startGuard();
  guardedRoots.add(root);
  guard?.write(`+ ${root}\n`);
}

function untether(roots: string[]): void {
  for (const root of roots) guardedRoots.delete(root);
  guard?.write(roots.map((root) => `- ${root}\n`).join(''));
}

function startGuard(): Writable | undefined {
  const shell = spawn('/bin/sh', ['-c', GUARD, 'pawl-guard'], {
    cwd: '/',
    env: TOOL_ENV,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // A guard that was lost is replaced at the next spawn, and told of every tree that is still alive.
  const forget = () => {
    guard = undefined;
  };
  shell.on('error', forget).on('exit', forget).unref();
  if (shell.pid === undefined) return undefined;
  shell.stdin.on('error', () => {});
  for (const root of guardedRoots) shell.stdin.write(`+ ${root}\n`);
  return shell.stdin;
}
