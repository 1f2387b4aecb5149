import { getExternalWorkflowHandle } from '@temporalio/workflow';
import { applyDefinitionChange, setsPrevious } from '../plan/keepers/definition-transitions.ts';
import type { DefinitionChange, DefinitionMemo, DefinitionReply, Previous } from '../protocol/definition.ts';
import { STOP_SIGNAL } from '../protocol/run.ts';
import { engine } from './activities.ts';
import { keep, publish } from './keeper.ts';
import { Watchers } from './watchers.ts';

interface DefinitionState {
  id: string;
  memo: DefinitionMemo;
  previous?: Previous;
  /** The definition's executor reads `workflows/state.json`, which must follow every change. */
  mirrored?: boolean;
}

/** Admits one definition's runs, however they were started, and remembers how they went. */
export function definition(state: DefinitionState): Promise<never> {
  // Other readers notice a terminated run by themselves; a file cannot.
  const watchers = new Watchers(() => engine.noticeClosedRuns(state.id));
  const watchRuns = () => watchers.only(state.mirrored ? state.memo.running : []);

  async function change(change: DefinitionChange): Promise<DefinitionReply> {
    const memo = applyDefinitionChange(state.memo, change);
    const changed = memo !== state.memo;
    state.memo = memo;
    if (changed) publish(memo);
    if ('mirrored' in change) state.mirrored = change.mirrored;
    if (changed && change.kind === 'finish' && setsPrevious(change.record)) {
      state.previous = change.storedOutput ? { stored: change.storedOutput } : { value: change.record.output };
    }
    watchRuns();

    if (state.mirrored) await engine.mirrorState(state.id);
    if (changed && change.kind === 'finish' && change.missed) await engine.examineRun(state.id, change.run);
    if (change.kind === 'stop') {
      const runs = memo.running.map(({ runId }) => getExternalWorkflowHandle(runId));
      await Promise.allSettled(runs.map((run) => run.signal(STOP_SIGNAL, { now: change.now })));
    }
    return { memo, previous: change.kind === 'admit' ? state.previous : undefined };
  }

  watchRuns();
  return keep({ change, snapshot: () => ({ memo: state.memo, seed: state }) });
}
