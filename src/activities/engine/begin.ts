import { z } from 'zod';
import { isOpenRun } from '../../plan/definition-transitions.ts';
import type { Plan } from '../../plan/plan.ts';
import { findTarget } from '../../project/browser-targets.ts';
import { findDefinition, loadPlan } from '../../project/catalog.ts';
import { changeDefinition, recordMissedFinishes } from '../../project/definition-state.ts';
import { pointAtStandIns, practiceProfile, practiceRealm, startPractice } from '../../project/practice.ts';
import { loadValue } from '../../project/stored-values.ts';
import { BACKENDS } from '../../protocol/agent.ts';
import type { DefinitionMemo, OpenRun, Previous } from '../../protocol/definition.ts';
import { messageOf, PawlError } from '../../protocol/errors.ts';
import { HEARTBEAT_MS, isSlotRunId } from '../../protocol/names.ts';
import type { Refusal, RunInput } from '../../protocol/run.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import type { Beginning, EngineActivities, RunSetting } from '../activity-types.ts';
import type { Host } from '../host.ts';
import { runEnvironment } from '../run-environment.ts';
import { takeOver } from './earlier-run.ts';

const amount = z.number().nonnegative().optional();
const runInputSchema: z.ZodType<RunInput> = z.strictObject({
  config: z.record(z.string(), z.json()).optional(),
  input: z.json().optional(),
  dryRun: z.boolean().optional(),
  practice: z.boolean().optional(),
  budget: z.strictObject({ usd: amount, tokens: amount, steps: amount }).optional(),
  agent: z
    .strictObject({ backend: z.enum(BACKENDS), model: z.string(), effort: z.string(), skipPermissions: z.boolean() })
    .partial()
    .optional(),
  file: z.string().optional(),
  due: z.boolean().optional(),
  retry: z.strictObject({ runId: z.string(), from: z.string().optional() }).optional(),
});

type Request = Parameters<EngineActivities['begin']>[0];

export async function begin(host: Host, request: Request): Promise<Beginning> {
  const { runId } = request.run;
  const beginning = await prepare(host, request);
  // To Temporal, the slot has fired.
  if ('refused' in beginning && isSlotRunId(runId)) {
    await changeDefinition(host.temporal, request.id, { kind: 'refuse-slot', runId });
  }
  return beginning;
}

async function prepare(host: Host, { id, run, input: argument }: Request): Promise<Beginning> {
  const parsed = runInputSchema.safeParse(argument ?? {});
  if (!parsed.success) {
    const example = 'It looks like {"config": {"max": 2}, "input": "text", "dryRun": false}.';
    return refuse(`The run's input is not valid. ${example}\n${z.prettifyError(parsed.error)}`);
  }
  const input = parsed.data;
  const dryRun = input.dryRun ?? false;

  const loaded = await load(host, id, run, input);
  if ('refused' in loaded) return loaded;
  let earlier: Awaited<ReturnType<typeof takeOver>> | undefined;
  try {
    if (input.retry && 'plan' in loaded) earlier = await takeOver(host.temporal, loaded.plan, input.retry);
  } catch (error) {
    return refuse(error instanceof PawlError ? error.message : `Cannot read the run to retry: ${messageOf(error)}`);
  }
  const opening = { ...run, dryRun: dryRun || undefined, practice: input.practice || undefined };
  const { memo, previous: kept } = await admit(host, id, opening, loaded);
  if (!isOpenRun(memo, run)) return { refused: noPlace(id, memo) };
  if ('invalid' in loaded) return { invalid: loaded.invalid };

  const { plan, config, realm, setting } = loaded;
  const budget = { ...plan.budget, ...input.budget };
  let previous: Value;
  try {
    previous = realm ? null : await previousFor(host, plan, kept);
  } catch (error) {
    return { invalid: `The last run's output, "previous", cannot be read. ${messageOf(error)}` };
  }
  const facts = { ...run, dryRun, realm, budget, agent: input.agent, input: input.input ?? null, previous };
  const lineage = { origin: earlier?.origin, retryOf: input.retry?.runId };
  return { plan, facts: { ...facts, ...lineage }, config, setting, inheritance: earlier?.inheritance };
}

type Loaded = { mirrored: boolean } & (
  | { plan: Plan; config: ValueMap; realm?: string; setting: RunSetting }
  | { invalid: string }
);

async function load(host: Host, id: string, run: OpenRun, input: RunInput): Promise<Loaded | { refused: Refusal }> {
  const { file, practice, config: given = {} } = input;
  const { project, temporal } = host;
  let entry: ReturnType<typeof findDefinition>;
  try {
    entry = findDefinition(project, file ?? id);
  } catch (error) {
    return refuse(messageOf(error));
  }
  if (entry.id !== id) return refuse(`Start it by its id, "${entry.id}", which is its workflow type.`);

  const mirrored = entry.format === 'locoagent';
  try {
    const written = loadPlan(project, entry);
    const { plan, config } = practice ? pointAtStandIns(written, given) : { plan: written, config: given };
    const realm = practice ? `${await practiceRealm(await startPractice(project))}:` : undefined;
    const { env } = await runEnvironment(project, run);
    if (!practice && (input.budget?.usd ?? plan.budget?.usd) !== undefined) {
      (await import('./check-prices.ts')).checkPrices(project, { ...input, plan, config, env });
    }
    const platforms = [...new Set(plan.nodes.flatMap((node) => ('platform' in node && node.platform) || []))];
    const profileOf = (name: string) => (practice ? practiceProfile(project) : findTarget(project, name, env).profile);
    const profiles = Object.fromEntries(platforms.map((name) => [name, profileOf(name)]));
    await host.servePlatforms(platforms);
    const heartbeatMs = temporal.embedded ? HEARTBEAT_MS.embedded : HEARTBEAT_MS.remote;
    return { mirrored, plan, config, realm, setting: { profiles, heartbeatMs } };
  } catch (error) {
    return practice ? refuse(messageOf(error)) : { mirrored, invalid: messageOf(error) };
  }
}

async function admit({ temporal }: Host, id: string, run: OpenRun, loaded: Loaded) {
  const concurrency = 'plan' in loaded ? loaded.plan.concurrency : null;
  const ask = () => changeDefinition(temporal, id, { kind: 'admit', run, concurrency, mirrored: loaded.mirrored });
  const reply = await ask();
  if (reply.memo.stopped || isOpenRun(reply.memo, run)) return reply;
  // A run that was terminated must not keep its place.
  return (await recordMissedFinishes(temporal, id, reply.memo.running)).length > 0 ? ask() : reply;
}

/** A large output is loaded only for a plan that may look at it. */
async function previousFor({ project }: Host, plan: Plan, kept: Previous = { value: null }): Promise<Value> {
  if ('value' in kept) return kept.value;
  return JSON.stringify(plan).includes('previous') ? loadValue(project, kept.stored) : null;
}

const refuse = (message: string): { refused: Refusal } => ({ refused: { code: 'refused', message } });

function noPlace(id: string, { stopped, running }: DefinitionMemo): Refusal {
  const reset = shellCommand('pawl', 'reset', id);
  if (stopped) return { code: 'stopped', message: `"${id}" is stopped. Let it run again with \`${reset}\`.` };
  const wait = shellCommand('pawl', 'wait', running[0]?.runId ?? '');
  const count = running.length === 1 ? 'is already running' : `already has ${running.length} runs open`;
  const advice = `Follow it with \`${wait}\`, or stop it.`;
  return { code: 'busy', message: `"${id}" ${count}, which is all that its "concurrency" allows. ${advice}` };
}
