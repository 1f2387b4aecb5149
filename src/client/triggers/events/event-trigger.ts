import { eventSettingsOf } from '../../../formats/events/on.ts';
import type { Project } from '../../../project/folder/project.ts';
import { poll } from '../../../project/system/poll.ts';
import { readDefinitionMemo } from '../../../project/temporal/definition-state.ts';
import { copyEventKeys, readQueue } from '../../../project/temporal/events.ts';
import { changeListener, readListeners, ringBell } from '../../../project/temporal/listeners.ts';
import type { Temporal } from '../../../project/temporal/temporal.ts';
import { count } from '../../../protocol/clip.ts';
import {
  type EventKind,
  type EventSettings,
  findListener,
  type Listener,
  type ListenerReport,
  listenersOf,
} from '../../../protocol/events.ts';
import { shellCommand } from '../../../protocol/shell-command.ts';
import { isMap } from '../../../protocol/value.ts';
import type { ListenerStatus, WorkflowStatus } from '../../types.ts';
import type { ScheduleStatus } from '../schedules/types.ts';
import type { Declared, Trigger } from '../trigger.ts';

const REPORT_PATIENCE_MS = 15_000;
const NO_WORKER = 'No worker has taken it up yet. Start one, and see that its PAWL_HOOKS is not "off".';

const SEND_AGAIN =
  'pawl keeps none of them, and some senders, such as GitHub and Gitea, do not try again by themselves.';

const MEANINGS: Record<EventKind, Declared['meaning']> = {
  webhook: {
    active: 'Each request that shows the secret starts a real run, while pawl is up.',
    paused: `Its requests are refused until you resume it. ${SEND_AGAIN}`,
    stopped: `Its requests are refused until you reset the workflow. ${SEND_AGAIN}`,
  },
  files: {
    active: 'Each file starts a real run, while pawl is up. So do those that are there already and have had none.',
    paused: 'New files wait where they are. Each starts its run when you resume it.',
    stopped: 'New files wait where they are. Each starts its run when you reset the workflow.',
  },
};

export const webhookTrigger = eventTrigger('webhook', ({ signature, secretName, key, if: condition }) =>
  [
    `webhook, ${signature} with \${${secretName}}`,
    condition !== undefined && `if ${condition}`,
    key !== undefined && `key ${key}`,
  ]
    .filter(Boolean)
    .join(', '),
);

export const filesTrigger = eventTrigger(
  'files',
  ({ pattern, settleMs }) => `files ${pattern}, unchanged for ${settleMs / 1000}s`,
  {
    isSameSource: (former, { pattern }) => former.pattern === pattern,
    async carryOver(temporal, formerId, id) {
      const known = await copyEventKeys(temporal, formerId, id);
      return `It takes over from "${formerId}", and will not repeat its ${count(known, 'event')}.`;
    },
  },
);

/** One key of a definition's `on`. Applying it only notes it in Temporal, and the workers do the listening. */
function eventTrigger<Kind extends EventKind>(
  kind: Kind,
  inWords: (setting: EventSettings[Kind]) => string,
  inheritance?: Declared<EventSettings[Kind]>['inheritance'],
): Trigger {
  const describe = ({ setting, paused, report }: Listener<Kind>): ListenerStatus => ({
    when: inWords(setting),
    paused,
    ...report,
  });
  const declared: Declared<EventSettings[Kind]> = {
    kind,
    meaning: MEANINGS[kind],
    isWrittenIn: ({ definition }) => isWrittenIn(definition, kind),
    settingOf: ({ on }) => eventSettingsOf(on)[kind],
    whyNone: () => `It has no "on.${kind}".`,
    inWords,
    inheritance,
    ids: async (temporal) => listenersOf(await readListeners(temporal), kind).map(({ id }) => id),
    async read(temporal, id) {
      const listener = findListener(await readListeners(temporal), { kind, id });
      if (!listener) return undefined;
      const { setting, paused } = listener;
      return { setting, paused, status: () => statusOf(temporal, listener, describe(listener)) };
    },
    put: (temporal, id, setting) => changeListener(temporal, { of: { kind, id }, kind: 'put', setting }),
    confirm: ({ project, temporal, id }) => askWorkers(temporal, project, { kind, id }),
    remove: (temporal, id) => changeListener(temporal, { of: { kind, id }, kind: 'remove' }),
    setPaused: (temporal, id, paused) => changeListener(temporal, { of: { kind, id }, kind: 'pause', paused }),
  };
  return {
    async list(temporal) {
      const listeners = listenersOf(await readListeners(temporal), kind);
      return new Map(listeners.map((each) => [each.id, { [kind]: describe(each) }]));
    },
    declared,
    summary: {
      fact: (status, applied) => factOf(kind, status, applied),
      heldUp: (_, applied) => applied?.problem && `may miss events: ${applied.problem}`,
    },
  };
}

const isWrittenIn = (definition: WorkflowStatus['definition'], kind: EventKind) =>
  isMap(definition) && isMap(definition.on) && definition.on[kind] !== undefined;

async function statusOf(temporal: Temporal, { kind, id, paused }: Listener, status: ListenerStatus) {
  const { stopped, running, eventRuns } = await readDefinitionMemo(temporal, id);
  const { length: queued } = await readQueue(temporal, id);
  const { when, url, problem } = status;
  const state: ScheduleStatus['state'] = stopped ? 'stopped' : paused ? 'paused' : 'active';
  const fired = (eventRuns?.[kind] ?? 0) + running.filter(({ event }) => event === kind).length;
  return { id, kind, timing: {}, when, state, next: [], fired, skipped: 0, url, queued, problem };
}

/** Waits until a worker listens, or says why it cannot. */
async function askWorkers(temporal: Temporal, project: Project, of: Pick<Listener, 'kind' | 'id'>) {
  await changeListener(temporal, { of, kind: 'ask' });
  ringBell(project);
  const report = await poll(async () => findListener(await readListeners(temporal), of)?.report, REPORT_PATIENCE_MS);
  return report ?? ({ problem: NO_WORKER } satisfies ListenerReport);
}

function factOf(kind: EventKind, { id, definition }: WorkflowStatus, applied?: ScheduleStatus): string | undefined {
  const command = (name: string) => `\`${shellCommand('pawl', 'schedule', name, id)}\``;
  if (!applied) return isWrittenIn(definition, kind) ? `on ${kind} (unapplied until ${command('apply')})` : undefined;
  const { state, outdated, queued } = applied;
  const notes = [
    state === 'paused' && `paused until ${command('resume')}`,
    outdated && `as last applied: its definition differs until ${command('apply')}`,
    queued && `${count(queued, 'event')} queued`,
  ].filter(Boolean);
  return `on ${kind}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`;
}
