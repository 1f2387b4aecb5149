import { defineUpdate, getExternalWorkflowHandle, setHandler } from '@temporalio/workflow';
import { applyDefinitionChange, setsPrevious } from '../plan/keepers/definition-transitions.ts';
import type { DefinitionChange, DefinitionMemo, DefinitionReply, Previous } from '../protocol/definition.ts';
import { CHANGES_UPDATE } from '../protocol/names.ts';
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

  /** False if the change does not apply. */
  function apply(change: DefinitionChange): boolean {
    const before = state.memo;
    state.memo = applyDefinitionChange(before, change);
    const changed = state.memo !== before;
    if ('mirrored' in change) state.mirrored = change.mirrored;
    if (changed && change.kind === 'finish' && setsPrevious(change.record)) {
      state.previous = change.storedOutput ? { stored: change.storedOutput } : { value: change.record.output };
    }
    return changed;
  }

  async function take(changes: DefinitionChange[]): Promise<DefinitionReply> {
    const applied = changes.filter(apply);
    const { memo } = state;
    if (applied.length > 0) publish(memo);
    watchRuns();

    if (state.mirrored) await engine.mirrorState(state.id);
    for (const change of applied) {
      if (change.kind === 'finish' && change.missed) await engine.examineRun(state.id, change.run);
    }
    for (const { now } of changes.filter((change) => change.kind === 'stop')) {
      const runs = memo.running.map(({ runId }) => getExternalWorkflowHandle(runId));
      await Promise.allSettled(runs.map((run) => run.signal(STOP_SIGNAL, { now })));
    }
    return { memo, previous: changes.some(({ kind }) => kind === 'admit') ? state.previous : undefined };
  }

  watchRuns();
  setHandler(defineUpdate<DefinitionReply, [DefinitionChange[]]>(CHANGES_UPDATE), take);
  return keep({
    change: (change: DefinitionChange) => take([change]),
    snapshot: () => ({ memo: state.memo, seed: state }),
  });
}
