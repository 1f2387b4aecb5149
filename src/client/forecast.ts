import { runJournalFile } from '../project/folder/run-files.ts';
import { readDefinitionState } from '../project/temporal/definition-state.ts';
import { count } from '../protocol/clip.ts';
import { stoppedWords } from '../protocol/definition.ts';
import { PawlError } from '../protocol/errors.ts';
import { firstRunId } from '../protocol/retry.ts';
import { type ItemState, tallyOf } from '../protocol/run-item.ts';
import { shellCommand } from '../protocol/shell-command.ts';
import { requireDeletable } from './control.ts';
import { identify, requireRun } from './runs/find-run.ts';
import { readItems } from './runs/items.ts';
import { requireRetryable } from './runs/start-run.ts';
import { readHeads } from './runs/step-index.ts';
import { readProgress } from './runs/watch-run.ts';
import type { Session } from './session.ts';
import { statusOf } from './status.ts';
import type { OpenRunStatus } from './types.ts';

/** What a retry, a stop or a deletion would do if it came now. */
export interface Forecast {
  /** In sentences. */
  outlook: string[];
  /** Why it would be refused. */
  refusal?: string;
}

const UNFINISHED: ItemState[] = ['failed', 'partial', 'deferred', 'stopped', 'not reached'];
const MOST_NAMED = 5;

const named = (steps: string[]) =>
  steps
    .slice(0, MOST_NAMED)
    .map((step) => `\`${step}\``)
    .join(', ') + (steps.length > MOST_NAMED ? ` and ${steps.length - MOST_NAMED} more` : '');
const said = (sentences: (string | false | undefined)[]) => sentences.filter((each) => typeof each === 'string');

export async function forecastRetry(session: Session, runId: string, from?: string): Promise<Forecast> {
  const { type: id } = await session.look((temporal) => requireRun(temporal, runId));
  const [status, refusal] = await Promise.all([statusOf(session, id), refusalOfRetry(session, id, runId, from)]);
  const broken = status.broken
    ? `"${id}" has errors, which \`${shellCommand('pawl', 'validate', id)}\` shows.`
    : undefined;
  if (refusal ?? broken) return { outlook: [], refusal: refusal ?? broken };

  const { counts } = await readItems(session, runId, { limit: 0 });
  const unfinished = tallyOf(Object.fromEntries(UNFINISHED.map((state) => [state, counts[state]])));
  const done = (counts.done ?? 0) + (counts['done before'] ?? 0);
  const unknown = status.unknownEffects.filter((effect) => firstRunId(effect.runId ?? '') === firstRunId(runId));
  const repeated = from === undefined ? [] : await stepsThatRepeat(session, runId, from);
  return {
    outlook: said([
      'A new run follows the definition as it is now, with the same config and input.',
      from === undefined
        ? 'It goes on from what had finished, and repeats no `once` effect.'
        : `It runs \`${from}\` and what follows it again, but repeats no \`once\` effect.`,
      unfinished !== '' &&
        `It takes up the items that are not finished${counts.deferred ? ', as far as its `limit` and its rates allow' : ''}: ${unfinished}.`,
      from === undefined && done > 0 && `It passes over ${count(done, 'item')} that ${done === 1 ? 'is' : 'are'} done.`,
      repeated.length > 0 && `Without \`once\`, these steps may act a second time: ${named(repeated)}.`,
      unknown.length > 0 &&
        `It is still unknown whether ${named(unknown.map(({ step, key }) => step ?? key))} acted. ${
          from === undefined ? 'That' : 'A `once` step'
        } is not done again until a person or a check has settled it.`,
    ]),
  };
}

function refusalOfRetry(session: Session, id: string, runId: string, from?: string): Promise<string | undefined> {
  return session.look(async (temporal) => {
    if (!temporal) return undefined;
    try {
      await requireRetryable(temporal, await requireRun(temporal, runId), from);
    } catch (error) {
      if (error instanceof PawlError) return error.message;
      throw error;
    }
    const { stopped } = await readDefinitionState(temporal, id);
    return stopped ? stoppedWords(id) : undefined;
  });
}

/** The steps without `once` that acted at `from` or after it. */
async function stepsThatRepeat({ project }: Session, runId: string, from: string): Promise<string[]> {
  const { heads, isAbridged } = await readHeads(runJournalFile(project, runId));
  const idOf = (step: string) => step.replace(/\[\d+\]|~\d+/g, '');
  const first = heads.findIndex(({ step }) => step === from || idOf(step).split('.').at(-1) === from);
  const acted = heads.slice(first < 0 ? heads.length : first).filter(({ mayRepeat }) => mayRepeat);
  const ids = [...new Set(acted.map(({ step }) => idOf(step)))];
  return isAbridged ? [...ids, 'any others from the middle of the run, which its journal no longer has'] : ids;
}

/** @param name A workflow or a run. */
export async function forecastStop(session: Session, name: string, now = false): Promise<Forecast> {
  const target = await identify(session, name);
  if (target.kind === 'run') {
    const progress = await readProgress(session, name);
    const isOver = !['running', 'waiting', 'stopping'].includes(progress.status);
    if (isOver) return { outlook: [], refusal: `Run ${name} has already ended.` };
    const outlook = [...fateOf([progress], now), 'The workflow can still start other runs.'];
    return { outlook: [`The run ends ${now ? 'now' : 'at its next checkpoint'}.`, ...outlook] };
  }
  const { running, nextRunAt, daemon, webhook, files, queue } = await statusOf(session, name);
  const ending = `${running.length === 1 ? 'Its open run ends' : `Its ${running.length} open runs end`} ${now ? 'now' : 'at the next checkpoint'}.`;
  return {
    outlook: said([
      running.length === 0 ? 'None of its runs is open.' : ending,
      ...fateOf(running, now),
      `It starts no more until you reset it${nextRunAt && !daemon ? ', on its schedule either' : ''}.`,
      daemon !== null && 'Its daemon ends, and a reset does not start that again.',
      webhook && 'Its webhook turns requests away meanwhile, and not every sender tries again.',
      (files ?? queue) && 'Its files and its queued events wait.',
    ]),
  };
}

function fateOf(runs: Pick<OpenRunStatus, 'active' | 'inbox'>[], now: boolean): string[] {
  const steps = runs.flatMap(({ active }) => active).flatMap(({ step, doing }) => (doing === 'running' ? step : []));
  const waiting = runs.flatMap(({ inbox }) => inbox).length;
  const fate = now
    ? `This kills ${named(steps)}, so a side effect may end unknown.`
    : `Still running: ${named(steps)}. A \`once\` step may finish, and any other is killed if it takes long.`;
  return said([steps.length > 0 && fate, waiting > 0 && `${count(waiting, 'item')} will leave the inbox unanswered.`]);
}

export async function forecastDelete(session: Session, workflow: string): Promise<Forecast> {
  try {
    const { id } = await requireDeletable(session, workflow);
    const { nextRunAt, webhook, files, unknownEffects } = await statusOf(session, id);
    const remove = shellCommand('pawl', 'schedule', 'remove', id);
    return {
      outlook: said([
        'The file is removed. Its history and ledger keys are kept.',
        Boolean(nextRunAt ?? webhook ?? files) && `What starts it by itself stays applied until \`${remove}\`.`,
        unknownEffects.length > 0 && `It keeps ${count(unknownEffects.length, 'unknown effect')} for you to settle.`,
      ]),
    };
  } catch (error) {
    if (error instanceof PawlError) return { outlook: [], refusal: error.message };
    throw error;
  }
}
