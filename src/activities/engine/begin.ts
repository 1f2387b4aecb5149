import { z } from 'zod';
import type { Plan } from '../../plan/plan.ts';
import { findDefinition, loadPlan } from '../../project/catalog/catalog.ts';
import { wantsNotices } from '../../project/catalog/notify-file.ts';
import { findTarget } from '../../project/chrome/browser-targets.ts';
import { type Mask, masker } from '../../project/folder/mask.ts';
import { wentOnAt } from '../../project/folder/state-identity.ts';
import { pointAtStandIns, practiceProfile, practiceRealm, startPractice } from '../../project/supervisor/practice.ts';
import { changeDefinition } from '../../project/temporal/definition-state.ts';
import { loadValue } from '../../project/temporal/stored-values.ts';
import type { Beginning, BeginRequest, RunSetting } from '../../protocol/activity-types.ts';
import { BACKENDS } from '../../protocol/agent.ts';
import type { OpenRun, Previous } from '../../protocol/definition.ts';
import { messageOf, PawlError } from '../../protocol/errors.ts';
import type { RunEvent } from '../../protocol/events.ts';
import { HEARTBEAT_MS, isSlotRunId, slotTimeOf } from '../../protocol/names.ts';
import type { Refusal, RunInput } from '../../protocol/run.ts';
import { mergeDeep, type Value, type ValueMap, withoutPath } from '../../protocol/value.ts';
import type { Host } from '../host.ts';
import { runEnvironment } from '../run-environment.ts';
import { fingerprint } from '../value-text.ts';
import { admit } from './admit.ts';
import { takeOver } from './closed-run.ts';
import { noteGivenSecrets } from './given-secrets.ts';
import { keepRunStart } from './run-start.ts';

const amount = z.number().nonnegative().optional();
const runInputSchema: z.ZodType<RunInput> = z.strictObject({
  config: z.record(z.string(), z.json()).optional(),
  unset: z.array(z.array(z.string())).optional(),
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
  event: z
    .strictObject({
      kind: z.enum(['webhook', 'files']),
      key: z.string().optional(),
      file: z.strictObject({ path: z.string(), digest: z.string() }).optional(),
    })
    .optional(),
  retry: z.strictObject({ runId: z.string(), from: z.string().optional() }).optional(),
});

/** The event that started the run, if one did and the run's input is valid. */
export function eventOf({ input }: BeginRequest): RunEvent | undefined {
  return (input as RunInput | null | undefined)?.event && runInputSchema.safeParse(input).data?.event;
}

export async function begin(host: Host, request: BeginRequest): Promise<Beginning> {
  const { runId } = request.run;
  const beginning = await prepare(host, request);
  // Temporal counts a scheduled time as run even if pawl refuses it, so the definition counts the refusals.
  if ('refused' in beginning && isSlotRunId(runId)) {
    await changeDefinition(host.temporal, request.id, { kind: 'refuse-slot', runId });
  }
  return beginning;
}

async function prepare(host: Host, { id, run, input: argument }: BeginRequest): Promise<Beginning> {
  if (isSlotRunId(run.runId) && slotTimeOf(run.runId) < wentOnAt(host.project)) {
    return refuse('This slot fell due before the standby ended, so another copy of the project may have run it.');
  }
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
  const opening = {
    ...run,
    dryRun: dryRun || undefined,
    practice: input.practice || undefined,
    event: input.event?.kind,
  };
  const applicant = { id, run: opening, mirrored: loaded.mirrored, origin: earlier?.origin };
  if ('invalid' in loaded) {
    const admission = await admit(host.temporal, applicant);
    return 'refused' in admission ? admission : { invalid: loaded.invalid };
  }

  const { plan, config, realm, setting, mask } = loaded;
  const wholeConfig = mergeDeep(plan.procedures[plan.id]?.config ?? {}, config);
  const occasion = fingerprint([wholeConfig, input.input ?? null, realm ?? null], 16);
  const isByHand = !input.retry && !input.due && !input.event && !isSlotRunId(run.runId);
  const admission = await admit(host.temporal, { ...applicant, plan, repeats: isByHand ? occasion : undefined });
  if ('refused' in admission) return admission;
  keepRunStart(host.project, run.runId, plan, { config: wholeConfig, input: input.input ?? null, realm }, mask);
  const budget = { ...plan.budget, ...input.budget };
  let previous: Value;
  try {
    previous = realm ? null : await previousFor(host, plan, admission.previous);
  } catch (error) {
    return { invalid: `The last run's output, "previous", cannot be read. ${messageOf(error)}` };
  }
  const facts = { ...run, dryRun, realm, budget, agent: input.agent, input: input.input ?? null, previous };
  const kin = { origin: earlier?.origin, retryOf: input.retry?.runId, occasion, waitingItems: admission.waitingItems };
  const hasNotices = (!realm && wantsNotices(host.project)) || undefined;
  return { plan, facts: { ...facts, ...kin, hasNotices }, config, setting, inheritance: earlier?.inheritance };
}

type Loaded = { mirrored: boolean } & (
  | { plan: Plan; config: ValueMap; realm?: string; setting: RunSetting; mask: Mask }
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

  const mirrored = entry.traits.mirrorsState ?? false;
  try {
    const written = withoutDefaults(loadPlan(project, entry), input.unset);
    const { plan, config } = practice ? pointAtStandIns(written, given) : { plan: written, config: given };
    const realm = practice ? `${await practiceRealm(await startPractice(project))}:` : undefined;
    const { env } = await runEnvironment(project, run);
    noteGivenSecrets(project, run.runId, plan, env, [input.input ?? null, given]);
    if (!practice && (input.budget?.usd ?? plan.budget?.usd) !== undefined) {
      (await import('./check-prices.ts')).checkPrices(project, { ...input, plan, config, env });
    }
    const platforms = [...new Set(plan.nodes.flatMap((node) => ('platform' in node && node.platform) || []))];
    const profileOf = (name: string) => (practice ? practiceProfile(project) : findTarget(project, name, env).profile);
    const profiles = Object.fromEntries(platforms.map((name) => [name, profileOf(name)]));
    await host.servePlatforms(platforms);
    const heartbeatMs = temporal.embedded ? HEARTBEAT_MS.embedded : HEARTBEAT_MS.remote;
    return {
      mirrored,
      plan,
      config,
      realm,
      setting: { profiles, heartbeatMs },
      mask: masker(env, plan.env, plan.secrets),
    };
  } catch (error) {
    return practice ? refuse(messageOf(error)) : { mirrored, invalid: messageOf(error) };
  }
}

function withoutDefaults(plan: Plan, unset: RunInput['unset']): Plan {
  const own = plan.procedures[plan.id];
  if (!own || !unset?.length) return plan;
  return {
    ...plan,
    procedures: { ...plan.procedures, [plan.id]: { ...own, config: unset.reduce(withoutPath, own.config) } },
  };
}

/** The last run's output. A large one is loaded only if the plan mentions `previous`. */
async function previousFor({ project }: Host, plan: Plan, kept: Previous = { value: null }): Promise<Value> {
  if ('value' in kept) return kept.value;
  return JSON.stringify(plan).includes('previous') ? loadValue(project, kept.stored) : null;
}

export const refuse = (message: string): { refused: Refusal } => ({ refused: { code: 'refused', message } });
