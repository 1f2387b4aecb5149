import type { RunRecord, UnknownEffect } from '../../../client/index.ts';
import { shellCommand } from '../../../protocol/shell-command.ts';
import { IDLE_MS, useRead } from '../api.ts';
import { Prose } from '../parts/text.tsx';
import { linkTo } from '../routes.ts';
import { inboxIdOf } from './waiting.ts';

/** The effect that a run which ended in doubt still waits for. */
export function openDoubtOf({ runId, error = '' }: Pick<RunRecord, 'runId' | 'error'>, effects: UnknownEffect[]) {
  return (
    effects.find((effect) => effect.runId === runId) ?? effects.find(({ key }) => error.includes(shellCommand(key)))
  );
}

/** Stands in for the error of a run that ended in doubt, which goes on saying "unknown" after all is settled. */
export function RunInDoubt({ record: { id, runId, error = '' } }: { record: RunRecord }) {
  const { data } = useRead('workflow', { id }, { every: IDLE_MS });
  const open = openDoubtOf({ runId, error }, data?.workflow.unknownEffects ?? []);
  return (
    <div className="notice warn">
      {open && (
        <p>
          pawl cannot tell whether a step acted. <a href={linkTo('inbox', inboxIdOf(open))}>Settle it in the inbox</a>
        </p>
      )}
      {data && !open && <p>This run ended in doubt, which has been settled since.</p>}
      <details>
        <summary>What it said as it ended</summary>
        <Prose text={error} />
      </details>
    </div>
  );
}
