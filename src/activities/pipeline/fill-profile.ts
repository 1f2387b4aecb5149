import { z } from 'zod';
import { sectionsOf } from '../../formats/pipeline/compile-profiles.ts';
import type { ChosenProfile, CompiledNode } from '../../formats/pipeline/operations.ts';
import { filledProfile, type Profile, type Reference, replaceReferences } from '../../formats/pipeline/profile.ts';
import { didYouMean, listed, quote } from '../../formats/wording.ts';
import type { Block, Plan } from '../../plan/plan.ts';
import { mapStrings, mergeDeep, type ValueMap } from '../../protocol/value.ts';
import { parseInput, StepError } from '../step-runner.ts';

type Env = Record<string, string>;

const section = z.record(z.string(), z.json()).nullish();
const choice = z.object({
  metadata: z.object({ profile: z.string().nullish(), profile_inline: section, profile_overrides: section }),
});

const refusal = (message: string) => new StepError(message, { code: 'permanent' });

/** The profile that the state's `metadata` asks for; failing that, the one named `default`, if there is one. */
export function chooseProfile(state: ValueMap, profiles: Record<string, ValueMap>): ChosenProfile {
  const { profile, profile_inline: inline, profile_overrides: overrides } = parseInput(choice, state).metadata;
  const given = mergeDeep(inline ?? {}, overrides ?? {});
  for (const [name, settings] of sectionsOf(given)) {
    const key = ['base_url', 'api_key'].find((each) => Object.hasOwn(settings, each));
    // Whoever starts a run, a model among them, could otherwise have the project's key sent anywhere.
    if (key)
      throw refusal(`Only a profile's file can set ${name}.${key}. Write one, or set OPENAI_${key.toUpperCase()}.`);
  }
  const names = Object.keys(profiles);
  const name = inline ? null : (profile ?? (names.includes('default') ? 'default' : null));
  if (name === null) return { name, written: {}, given };
  if (names.includes(name)) return { name, written: profiles[name] ?? {}, given };
  const known = names.length > 0 ? `Choose ${listed(names.map(quote), 'or')}.` : `Add profiles/${name}.yaml.`;
  throw refusal(`There is no profile ${quote(name)}. ${didYouMean(name, names) ?? known}`);
}

/** The profile's settings in their own types. They may hold secrets. */
export function fillProfile({ name, written, given }: ChosenProfile, env: Env): Profile {
  const subject = name === null ? 'The profile' : `The profile ${quote(name)}`;
  const filled = mapStrings(written, (text) => replaceReferences(text, (each) => valueFor(each, env, subject)));
  const parsed = filledProfile.safeParse(mergeDeep(filled as ValueMap, given));
  if (parsed.success) return parsed.data;
  throw refusal(`${subject} is not valid with this environment and these overrides:\n${z.prettifyError(parsed.error)}`);
}

function valueFor({ name, form, argument }: Reference, env: Env, subject: string): string {
  const value = env[name];
  if (form === 'bare') return value ?? `$${name}`;
  if (form === 'default') return value ?? argument;
  if (form === 'required' ? value : value !== undefined) return value ?? '';
  const advice = argument || `Export it, add it to the project's .env, or write \${${name}:-default}.`;
  throw refusal(`${subject} needs \${${name}}, which is ${value === undefined ? 'not set' : 'empty'}. ${advice}`);
}

/** What templates and conditions see as `profile`: nothing of the endpoint. */
export function publicProfile({ name }: ChosenProfile, { agent, custom }: Profile): ValueMap {
  return JSON.parse(JSON.stringify({ name, agent: agent ?? {}, custom: custom ?? {} }));
}

/**
 * The models that the procedure `name` may ask, if it is a pipeline; undefined stands for the run's default.
 *
 * @throws StepError if the run's profile cannot be used.
 */
export function modelsOfPipeline(
  plan: Plan,
  name: string,
  config: ValueMap,
  env: Record<string, string>,
): (string | undefined)[] {
  const profiles = constantOf(plan, plan.procedures[name]?.body, 'profiles') as Record<string, ValueMap> | undefined;
  if (!profiles) return [];
  const profile = fillProfile(chooseProfile(config, profiles), env);
  return Object.entries(plan.procedures).flatMap(([procedure, { body }]) => {
    const node = constantOf(plan, body, 'node') as CompiledNode | undefined;
    if (!node || !procedure.startsWith(`${name}/nodes/`) || node.spec.node_function) return [];
    const chosen = profile[node.spec.llm ?? 'llm']?.model ?? profile.llm?.model;
    const roles = Object.values(node.roles);
    return chosen || roles.length === 0 ? [chosen] : roles.map(({ model }) => model);
  });
}

/** What the compiler gave the `pipeline` activity that a block starts with. */
function constantOf(plan: Plan, block: Block | undefined, key: string): unknown {
  const node = plan.nodes[block ?? -1];
  const given = node?.kind === 'do' && node.activity === 'pipeline' && 'map' in node.input && node.input.map[key];
  return given && 'value' in given ? given.value : undefined;
}
