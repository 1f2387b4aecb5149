import { parseDuration } from '../../plan/duration.ts';
import type { DoNode, PlanNode, Procedure } from '../../plan/plan.ts';
import type { Template } from '../../plan/template.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import type { Unit } from '../native/context.ts';
import type { Place } from '../source/place.ts';
import type { CompiledNode, Operation } from './operations.ts';

const SECOND = 1000;
const FUNCTION_TIMEOUT_MS = 600 * SECOND;
/** Short enough for a local activity. */
const BOOKKEEPING_TIMEOUT_MS = 30 * SECOND;

/** The profile's key and address, which only the agent's own activities fill in, under what `prepare` made. */
const endpointOf = (section: string) =>
  `merge(${['llm', section].map((name) => `config.endpoints[?string(config.progress.profile.name)].?${name}`).join(', ')})`;

export const stepAt = (place: Place, name: string) => ({ name, source: place.position, next: null });

/** An operation that changes nothing outside the run. */
export function bookkeeping(op: Operation['op'], input: Record<string, Template>, place: Place): DoNode {
  return {
    ...stepAt(place, op),
    kind: 'do',
    id: op,
    activity: 'pipeline',
    input: { map: { op: { value: op }, ...input } },
    timeout: { value: BOOKKEEPING_TIMEOUT_MS },
    repeat: 'harmless',
    inDryRun: 'run',
    stopGraceMs: 0,
  };
}

/** One node as a procedure, which takes a `Progress` as `config.progress` and yields the next one. */
export function compileNode(node: CompiledNode, endpoints: ValueMap, place: Place, unit: Unit): Procedure {
  const { spec } = node;
  const atNode = { node: { value: node as unknown as Value }, progress: { expr: 'config.progress' } };
  const timeoutMs = spec.timeout ? parseDuration(spec.timeout) : undefined;
  const retries = spec.metadata?.max_retries;
  const onError = spec.on_error === 'continue' ? 'continue' : undefined;
  const tried = { retry: retries ? { attempts: retries + 1, delay: { value: SECOND } } : undefined, onError } as const;
  const repeat = spec.idempotent ? 'after-crash' : 'never';

  const work: PlanNode[] = [];
  if (spec.node_function) {
    work.push({
      ...bookkeeping('function', atNode, place),
      ...tried,
      timeout: { value: timeoutMs ?? FUNCTION_TIMEOUT_MS },
      ...(!spec.read_only && { repeat, inDryRun: 'skip', stopGraceMs: 10 * SECOND }),
    });
  } else {
    const request = `merge({'endpoint': ${endpointOf(spec.llm ?? 'llm')}}, steps.prepare)`;
    const timeout = timeoutMs === undefined ? undefined : { value: timeoutMs };
    const agent = (id: string, expr: string) =>
      ({ ...stepAt(place, id), ...tried, kind: 'agent', id, input: { expr }, timeout, repeat }) as const;
    work.push(bookkeeping('prepare', { ...atNode, model: { expr: 'run.agent.?model' } }, place));
    work.push({ ...agent('agent', request), platform: spec.agent_loop ? unit.platform : undefined });
    if (spec.agent_loop?.rescue_prompt) {
      const last = { prompt: spec.agent_loop.rescue_prompt, ...RESCUE };
      const rescue = `merge(${request}, ${JSON.stringify(last)}, {'conversation': {'continue': steps.agent.conversation}})`;
      work.push({ ...agent('rescue', rescue), when: { expr: '!steps.agent.?complete.orValue(true)' } });
    }
  }

  const result = spec.node_function
    ? "{'patch': steps['function'].patch}"
    : "{'reply': steps.agent, 'rescue': steps.?rescue}";
  const error = "errors[?'function'].orValue(errors.?agent).orValue(errors.?rescue)";
  const outcome = onError ? `${error} == null ? ${result} : {'error': ${error}.message}` : result;
  const steps = [...work, bookkeeping('route', { ...atNode, outcome: { expr: outcome } }, place)];
  return {
    body: unit.draft.addBlock(steps.map((step) => ({ node: step, place }))),
    config: spec.node_function ? { progress: null } : { progress: null, endpoints },
    stepIds: steps.map(({ name }) => name),
  };
}

/** One more turn, with nothing to call and nothing to stop it. */
const RESCUE = {
  tools: [],
  observers: [],
  subAgents: null,
  maxTurns: 1,
  loop: { noTool: 'stop' },
  ifIncomplete: 'fail',
};
