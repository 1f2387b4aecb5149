import { evaluate } from '../../plan/expressions/evaluate.ts';
import type { Plan, PlanNode } from '../../plan/plan.ts';
import type { Template } from '../../plan/template.ts';
import { loadPlugins } from '../../project/catalog/plugins.ts';
import type { Project } from '../../project/folder/project.ts';
import type { AgentDefaults } from '../../protocol/agent.ts';
import { isMap, mergeDeep, type Value, type ValueMap } from '../../protocol/value.ts';
import { readPrices, requirePrice } from '../llm/prices.ts';
import { modelsOfPipeline } from '../pipeline/fill-profile.ts';
import { resolveEnv } from '../step/resolve-env.ts';

interface Start {
  plan: Plan;
  config: ValueMap;
  input?: Value;
  agent?: AgentDefaults;
  env: Record<string, string>;
}

/** This stands for a value that is not known until the run computes it. */
const LATER = '<known later>';

/**
 * Checks a run that has a dollar budget. A model that an expression names is checked later, before its first request.
 *
 * @throws StepError if the plan names a model whose price is not known.
 */
export function checkPrices(project: Project, start: Start): void {
  const { plan, input = null, agent = {}, env } = start;
  const configs = configsOf(start);
  const configIn = new Map([...configs].map(([name, config]) => [fileOf(plan, name), config]));

  function modelOfRole(role: Value | undefined): Value | undefined {
    if (typeof role !== 'string') return isMap(role) ? role.model : undefined;
    const registered = loadPlugins(project).roles.get(role);
    return registered ? registered.model : LATER;
  }

  function modelsOf(node: PlanNode): (Value | undefined)[] {
    if (node.kind !== 'agent' && (node.kind !== 'do' || node.activity !== 'llm')) return [];
    const request = foresee(node.input, { config: configIn.get(node.source.file) ?? LATER, input });
    if (!isMap(request)) return [];
    if (node.kind === 'do') return [request.model];
    if ((request.backend ?? agent.backend ?? 'builtin') !== 'builtin') return [];
    const inherited = request.model ?? agent.model;
    const subAgents = isMap(request.subAgents) ? Object.values(request.subAgents).filter(isMap) : [];
    return [request, ...subAgents].map(({ model, role }) => (model ?? inherited) || modelOfRole(role));
  }

  const ofPipelines = [...configs].flatMap(([name, config]) =>
    isKnown(config.metadata) ? modelsOfPipeline(plan, name, config, env).map((model) => agent.model || model) : [],
  );
  for (const named of new Set([...plan.nodes.flatMap(modelsOf), ...ofPipelines])) {
    const model = attempt(() => resolveEnv(named ?? null, plan.env, env) || env.OPENAI_MODEL);
    if (typeof model === 'string' && isKnown(model)) requirePrice(readPrices(project), model.trim());
  }
}

/** By procedure: the config that the run, or else its first caller, gives it. */
function configsOf({ plan, config, input = null }: Start): Map<string, ValueMap> {
  const withDefaults = (name: string, given: ValueMap) => mergeDeep(plan.procedures[name]?.config ?? {}, given);
  const configs = new Map([[plan.id, withDefaults(plan.id, config)]]);
  for (const [caller, config] of configs) {
    for (const node of plan.nodes) {
      if (node.kind !== 'call' || node.source.file !== fileOf(plan, caller) || configs.has(node.procedure)) continue;
      const given = node.with ? foresee(node.with, { config, input }) : {};
      if (isMap(given)) configs.set(node.procedure, withDefaults(node.procedure, given));
    }
  }
  return configs;
}

const fileOf = ({ nodes, procedures }: Plan, name: string) => nodes[procedures[name]?.body ?? -1]?.source.file;

/** What the template will yield, as far as `names` tell. */
function foresee(template: Template, names: ValueMap): Value {
  if (!('map' in template)) return attempt(() => evaluate(template, names)) ?? null;
  return Object.fromEntries(Object.entries(template.map).map(([key, part]) => [key, foresee(part, names)]));
}

function attempt(compute: () => Value | undefined): Value | undefined {
  try {
    return compute();
  } catch {
    return LATER;
  }
}

const isKnown = (value: Value | undefined) => !JSON.stringify(value ?? null).includes(LATER);
