import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

/** The variable that holds a tree's id. Every descendant inherits it, and so is found even once its parent is gone. */
export const TREE_ID_VARIABLE = 'PAWL_TETHER';

/**
 * Shell functions over a tree, which is given by its roots: pids, process groups and tree ids. They are shell because
 * they must also run when no Node process is left. Linux is read from /proc, as small images have no `ps`.
 */
export const TREE_FUNCTIONS = String.raw`
list_processes() {
  if [ -r /proc/self/stat ]; then
    cat /proc/[0-9]*/stat | sed 's/ (.*) / /'
    grep -aoH '${TREE_ID_VARIABLE}=t[0-9a-f]*' /proc/[0-9]*/environ | sed 's|^/proc/\([0-9]*\)/.*=|id \1 |'
  else
    ps -A -o pid= -o stat= -o ppid= -o pgid=
    ps -AEww -o pid= -o command= | sed -n 's/^ *\([0-9]*\) .* ${TREE_ID_VARIABLE}=\(t[0-9a-f]*\).*/id \1 \2/p'
  fi
}
members() {
  list_processes | awk -v roots="$*" '
    BEGIN { split(roots, list, " "); for (i in list) tree[list[i]] }
    $1 == "id" { if ($3 in tree) tree[$2]; next }
    $2 !~ /^[ZX]/ { parent[$1] = $3; group[$1] = $4 }
    END {
      do {
        grew = 0
        for (pid in parent)
          if (!(pid in tree) && (parent[pid] in tree || group[pid] in tree)) { tree[pid]; grew = 1 }
      } while (grew)
      for (pid in parent) if (pid in tree) printf "%s ", pid
    }'
}
# The tree is frozen first, or a script would go on to its next command on seeing the current one die.
signal_members() {
  signal=$1; shift
  frozen=$(members "$@")
  [ -n "$frozen" ] || return 0
  kill -s STOP $frozen
  pids=$(members "$@" $frozen)
  kill -s "$signal" $pids
  kill -s CONT $pids
  echo $pids
}
`;

export const TOOL_ENV = { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}`, LC_ALL: 'C' };

const POLL_MS = 25;
/** A process that belongs to another user, or is stuck in the kernel, cannot be waited for. */
const KILL_PATIENCE_MS = 10_000;

/** Sends SIGTERM, and SIGKILL to what is left after `graceMs`. Resolves with how many there were, once they are gone. */
export async function endTree(roots: string[], graceMs: number): Promise<number> {
  let left = await callTreeFunction('signal_members', 'TERM', ...roots);
  const found = left.length;
  const killAt = performance.now() + graceMs;
  while (left.length > 0 && performance.now() < killAt) {
    await sleep(POLL_MS);
    left = await callTreeFunction('members', ...roots, ...left);
  }
  const giveUpAt = performance.now() + KILL_PATIENCE_MS;
  while (left.length > 0) {
    if (performance.now() > giveUpAt) throw new Error(`Process ${left.join(', ')} could not be ended. End it by hand.`);
    left = await callTreeFunction('signal_members', 'KILL', ...roots, ...left);
  }
  return found;
}

async function callTreeFunction(...call: string[]): Promise<string[]> {
  const args = ['-c', `${TREE_FUNCTIONS}"$@"`, 'sh', ...call];
  return (await promisify(execFile)('/bin/sh', args, { env: TOOL_ENV, cwd: '/' })).stdout.match(/\d+/g) ?? [];
}
