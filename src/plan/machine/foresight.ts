import { showEnvMarks } from '../env-refs.ts';
import { uncounted } from '../expressions/cel/operations.ts';
import { answer, machineAt, waits } from './machine.ts';
import type { Machine } from './state.ts';
import { takeTurn } from './turn.ts';

/* Tries an approval on a copy of the run, as far as that goes without touching the world. */

const MOST_TURNS = 500;
const PROBE_CHARS = 20;

/**
 * The error that approving this text would lead to, as when a `fail` step finds it too long. Undefined unless the text
 * is to blame, which shows in that the draft, or its start, would get past that point.
 */
export function faultOfText(live: Machine, itemId: string, edit: string | undefined): string | undefined {
  const wait = waitFor(live, itemId)?.wait;
  if (wait?.kind !== 'person' || wait.item.kind !== 'approve') return undefined;
  const draft = wait.item.text;
  const errorWith = (text: string) => uncounted(() => errorAfter(live, itemId, text));
  const fault = errorWith(edit ?? draft);
  const passes = (text: string) => errorWith(text) === undefined;
  return fault !== undefined && [draft, draft.slice(0, PROBE_CHARS)].some(passes) ? fault : undefined;
}

const waitFor = (machine: Machine, itemId: string) =>
  waits(machine).find(({ wait }) => wait.kind === 'person' && wait.item.id === itemId);

/** The error that ends the approval's item or run before any of its steps has to wait. */
function errorAfter(live: Machine, itemId: string, text: string): string | undefined {
  const machine = machineAt(live.plan, JSON.parse(JSON.stringify(live.state)));
  const thread = waitFor(machine, itemId)?.thread;
  answer(machine, itemId, { kind: 'approve', text });
  // The item need not wait for its place among the others here.
  if (thread) thread.parked = undefined;
  for (let turns = 0; thread?.event && turns < MOST_TURNS; turns++) {
    const { event } = thread;
    const exit = event.kind === 'block-ended' && 'exit' in event.ending ? event.ending.exit : undefined;
    if (exit?.kind === 'error' && thread.stack.every(({ item }) => item)) {
      return String(showEnvMarks(exit.message, machine.plan.env));
    }
    thread.event = undefined;
    takeTurn(machine, thread, event);
  }
  return undefined;
}
