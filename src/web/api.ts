import { z } from 'zod';
import type { ConsoleClient } from '../client/console/console-client.ts';
import type { LogEntry, Pawl, StepState } from '../client/index.ts';
import { ITEM_STATES } from '../protocol/run-item.ts';
import { isMap, type Value } from '../protocol/value.ts';
import { toListed } from './overview.ts';

/** Parses its input and answers. `takes` is only a type, by which the page knows that input. */
export type Endpoint<In = unknown, Out = unknown> = ((input: unknown) => Promise<Out>) & { takes?: In };

/** Each endpoint is served as `POST /api/<name>`. */
export type Api = ReturnType<typeof createApi>;

const LOG_LINES = 300;

const text = z.string();
const flag = z.boolean().optional();
const value = z.custom<Value>((given) => given !== undefined);
const fileVersion = z.object({ file: text, version: text });
const sentFile = z.object({ name: text, base64: text, slot: text.optional() });
const ledgerKey = z.object({ kind: z.enum(['dedup', 'once']), store: text, key: text });
const redone = { ...ledgerKey.shape, also: z.array(ledgerKey) };
const answer = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('approve'), text: text.optional() }),
  z.object({ kind: z.literal('reject') }),
  z.object({ kind: z.literal('answer'), value, files: z.array(sentFile).optional() }),
]);

function endpoint<Shape extends z.ZodRawShape, Out>(
  shape: Shape,
  handle: (input: z.output<z.ZodObject<Shape>>) => Out | Promise<Out>,
): Endpoint<z.input<z.ZodObject<Shape>>, Out> {
  const schema = z.object(shape);
  return async (input) => handle(schema.parse(input));
}

export function createApi(client: ConsoleClient) {
  return {
    ...unlessTakenDown(client, { ...views(client), ...actions(client) }),
    ...editing(client),
    ...settingUp(client),
  };
}

/** A page that was left open must not undo `pawl down`. */
function unlessTakenDown<Group extends Record<string, Endpoint>>(client: ConsoleClient, group: Group): Group {
  const guarded = Object.entries(group).map(([name, handle]) => [
    name,
    (input: unknown) => client.refuseIfTakenDown().then(() => handle(input)),
  ]);
  return Object.fromEntries(guarded);
}

/** What the page asks for again and again. */
function views(client: ConsoleClient) {
  const { pawl } = client;
  const number = z.number().int().optional();
  return {
    overview: endpoint({}, async () => {
      const [statuses, temporalUi, standby] = await Promise.all([
        client.statuses(),
        client.temporalUi(),
        pawl.standby(),
      ]);
      return { project: client.projectName, temporalUi, standby, workflows: statuses.map(toListed) };
    }),
    workflow: endpoint({ id: text }, async ({ id }) => {
      const status = await pawl.status(id);
      const history = status.state.history.map(({ output: _, ...record }) => record);
      return { workflow: toListed(status), history, editableFile: client.editableName(status.file) };
    }),
    run: endpoint({ runId: text }, ({ runId }) => client.run(runId)),
    runStart: endpoint({ runId: text }, ({ runId }) => client.runStart(runId)),
    items: endpoint(
      { runId: text, offset: number, limit: number, status: z.enum(ITEM_STATES).optional() },
      ({ runId, ...options }) => pawl.items(runId, options),
    ),
    retryForecast: endpoint({ runId: text, from: text.optional() }, ({ runId, from }) =>
      pawl.forecastRetry(runId, { from }),
    ),
    stopForecast: endpoint({ name: text, now: flag }, ({ name, now }) => pawl.forecastStop(name, { now })),
    runGraph: endpoint({ runId: text }, ({ runId }) => pawl.runGraph(runId)),
    steps: endpoint(
      {
        runId: text,
        offset: number,
        limit: number,
        node: text.optional(),
        within: text.optional(),
        fold: flag,
        state: z.custom<StepState>().optional(),
      },
      async ({ runId, ...options }) => {
        const page = await pawl.steps(runId, options);
        return { ...page, visits: page.visits.map(({ input: _, value: __, ...visit }) => visit) };
      },
    ),
    /** The last visit that fits. */
    visit: endpoint({ runId: text, step: text.optional(), index: number }, async ({ runId, ...which }) => {
      const [visit] = (await pawl.steps(runId, { ...which, offset: -1 })).visits;
      return visit ?? null;
    }),
    pictures: endpoint({ runId: text, step: text }, ({ runId, step }) => Object.keys(client.pictures(runId, step))),
    log: endpoint({ runId: text, step: text.optional() }, ({ runId, step }) => endOfLog(pawl, runId, step)),
    ledger: endpoint({ search: text, store: text, page: number }, (query) => client.ledger.page(query)),
    planRedo: endpoint(redone, ({ store, key, ...options }) =>
      pawl.ledger.redo(store, key, { ...options, dryRun: true }),
    ),
    doubt: endpoint({ store: text, key: text }, ({ store, key }) => pawl.ledger.doubt(store, key)),
    tryText: endpoint({ id: text, runId: text, text }, async (draft) => ({
      fault: await client.tryText(draft, draft.text),
    })),
    triggers: endpoint({ id: text }, ({ id }) => client.triggers(id)),
    repair: endpoint({ id: text, runId: text }, async ({ id, runId }) =>
      client.previewRepair(await client.waitingItem(runId, id)),
    ),
    profiles: endpoint({}, () => client.profiles()),
  };
}

function actions(client: ConsoleClient) {
  const { pawl } = client;
  const start = {
    id: text,
    config: z.record(text, value),
    unset: z.array(z.array(text)).optional(),
    input: value.optional(),
    dryRun: flag,
    practice: flag,
  };
  return {
    start: endpoint({ ...start, shown: fileVersion.optional() }, ({ id, shown, dryRun, practice, ...given }) => {
      if (shown) client.requireShown(id, shown);
      return pawl.start(id, { ...given, dryRun: dryRun || undefined, practice: practice || undefined });
    }),
    retry: endpoint({ runId: text, from: text.optional() }, ({ runId, from }) => pawl.retry(runId, { from })),
    stop: endpoint(
      { target: z.union([z.object({ id: text }), z.object({ runId: text })]), now: flag },
      async ({ target, now }) => {
        await ('id' in target ? client.stop(target.id, now) : pawl.stopRun(target.runId, { now }));
      },
    ),
    reset: endpoint({ id: text }, ({ id }) => client.reset(id)),
    settle: endpoint({ id: text, runId: text, answer }, async ({ id, runId, answer }) => {
      const item = await client.waitingItem(runId, id);
      if (answer.kind === 'approve') return pawl.approve(item, answer);
      return answer.kind === 'reject' ? pawl.reject(item) : client.answer(item, answer.value, answer.files);
    }),
    login: endpoint({ platform: text, practice: flag }, ({ platform, practice }) => pawl.login(platform, { practice })),
    redo: endpoint({ ...redone, version: text }, ({ store, key, ...options }) => pawl.ledger.redo(store, key, options)),
    resolve: endpoint(
      { store: text, key: text, done: z.boolean(), link: text.optional(), fields: z.record(text, text), carryOn: flag },
      client.resolveAndCarryOn,
    ),
    lookAgain: endpoint({ store: text, key: text }, ({ store, key }) => pawl.ledger.lookAgain(store, key)),
  };
}

/** The endpoints that read and write definitions, which need no Temporal server. */
function editing(client: ConsoleClient) {
  const { pawl } = client;
  return {
    graph: endpoint({ id: text }, ({ id }) => pawl.graph(id)),
    settings: endpoint({ id: text }, async ({ id }) => {
      const { config, definition, format } = await pawl.definition(id);
      return {
        config: config ?? {},
        format,
        practice: isMap(definition) && isMap(definition.practice) ? definition.practice : undefined,
      };
    }),
    schema: endpoint({}, client.schema),
    files: endpoint({}, client.files),
    readFile: endpoint({ file: text }, ({ file }) => client.readFile(file)),
    checkText: endpoint({ file: text, text }, ({ file, text }) => client.checkText(file, text)),
    findRenamed: endpoint({ text }, ({ text }) => client.findRenamed(text) ?? null),
    draftsKey: endpoint({}, client.draftsKey),
    saveFile: endpoint({ file: text, text, version: text.nullable() }, client.saveFile),
    saveFlowAs: endpoint({ name: text, text, from: fileVersion.optional() }, ({ name, text, from }) =>
      client.saveFlowAs(name, text, from),
    ),
    importFlow: endpoint({ name: text, base64: text }, ({ name, base64 }) =>
      client.importFlow(name, Buffer.from(base64, 'base64')),
    ),
    deleteForecast: endpoint({ file: text }, ({ file }) => client.forecastDelete(file)),
    deleteFile: endpoint({ file: text, version: text }, ({ file, version }) => client.deleteFile(file, version)),
    createFile: endpoint({ id: text, format: z.enum(['yaml', 'json']) }, ({ id, format }) =>
      client.createFile(id, format),
    ),
  };
}

/** A new project, a recording, triggers and notices. The recorder and the channels are loaded on first use. */
function settingUp(client: ConsoleClient) {
  const { pawl, recording, project } = client;
  const notices = () => import('../notices/try-channels.ts');
  const line = text.trim();
  return {
    init: endpoint({}, client.init),
    recordingChoices: endpoint({}, client.recordingChoices),
    recording: endpoint({}, () => recording.state()),
    record: endpoint({ id: line, url: line, platform: text, each: line }, async (request) => {
      await client.refuseIfTakenDown();
      recording.start((await import('../record/record.ts')).record, request);
    }),
    endRecording: endpoint({ how: z.enum(['finish', 'cancel']) }, ({ how }) => recording.end(how)),
    dismissRecording: endpoint({}, () => recording.dismiss()),
    /** Yields what is still amiss. */
    steerTriggers: endpoint({ id: text, verb: z.enum(['apply', 'pause', 'resume']) }, async ({ id, verb }) => {
      await client.refuseIfTakenDown();
      if (verb !== 'apply') return pawl.schedules[verb](id).then(() => []);
      const changes = await pawl.schedules.apply([id]);
      return changes.flatMap(({ problem, broken, reason }) => (broken ? reason : problem) ?? []);
    }),
    channels: endpoint({}, async () => (await notices()).listChannels(project)),
    testChannel: endpoint({ name: text }, async ({ name }) => (await notices()).tryChannels(project, name)),
  };
}

/** The last lines of a run's log. With `step`, only those of that step and of the steps within it. */
async function endOfLog(pawl: Pawl, runId: string, step: string | undefined) {
  const belongs = (label = '') => label === step || label.startsWith(`${step}.`) || label.startsWith(`${step}[`);
  const entries: LogEntry[] = [];
  for await (const entry of pawl.logs(runId)) if (step === undefined || belongs(entry.step)) entries.push(entry);
  return { entries: entries.slice(-LOG_LINES), total: entries.length };
}
