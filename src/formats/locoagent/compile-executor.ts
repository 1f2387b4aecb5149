import type { Block, DoNode } from '../../plan/plan.ts';
import type { Context } from '../native/context.ts';
import type { ExecutorDefinition } from '../native/schema/definition.ts';
import { compileDuration, fieldsOf } from '../native/templates.ts';
import type { Place } from '../source/place.ts';

const DEFAULT_TIMEOUT_MS = 600_000;
/** Time for the script to reach its next checkpoint. */
const STOP_GRACE_MS = 60_000;

/** A LocoAgent definition is a single step that runs its script. */
export function compileExecutor(definition: ExecutorDefinition, place: Place, context: Context): Block {
  const here = place.at('executor');
  const node: DoNode = {
    kind: 'do',
    activity: 'executor',
    name: 'executor',
    source: here.position,
    next: null,
    input: { map: { script: { value: definition.executor }, config: { expr: 'config' } } },
    timeout: fieldsOf(definition, place, context)('timeout', compileDuration) ?? { value: DEFAULT_TIMEOUT_MS },
    repeat: definition.idempotent ? 'harmless' : 'never',
    inDryRun: 'skip',
    stopGraceMs: STOP_GRACE_MS,
    platform: definition.platform || undefined,
  };
  return context.unit.draft.addBlock([{ node, place: here }]);
}
