import { type KillPoint, type PassedPoint, passPoint } from '../../project/folder/drill-files.ts';
import type { StepRequest } from '../../protocol/activity-types.ts';
import type { Host } from '../host.ts';

/** In a crash drill, this is where the worker dies. Otherwise it does nothing. */
export function killPoint(host: Host, request: StepRequest, moment: KillPoint['moment'], failed?: true): void {
  if (!host.drilled) return;
  const { label: step, once } = request;
  const guard = once && (once.proof ? 'proof' : once.before ? 'check' : 'nothing');
  const dies = passPoint(host.project, { step, moment, effect: effectOf(request), guard, failed });
  if (dies) process.kill(process.pid, 'SIGKILL');
}

function effectOf({ activity, onlyReads, repeat }: StepRequest): PassedPoint['effect'] {
  if (onlyReads) return 'none';
  // A write replaces its file whole, and an append is journalled.
  return repeat === 'harmless' || activity === 'write' ? 'repeatable' : 'lasting';
}
