import type { Block } from '../../plan/plan.ts';
import type { Value } from '../../protocol/value.ts';
import type { Place } from '../source/place.ts';
import { apart, type Context } from './context.ts';
import { RUN_FIELDS } from './scope.ts';

const NOTICE_FIELDS = ['status', 'reason', 'error', 'command', 'workflow'];

export function compileNotify(steps: Value[], place: Place, context: Context): Block {
  return context.compileSteps(steps, place, apart(context, { run: [...RUN_FIELDS, ...NOTICE_FIELDS] }));
}
