import type { Block, PlanNode, Procedure } from '../../plan/plan.ts';
import type { Role } from '../../protocol/agent.ts';
import type { Value } from '../../protocol/value.ts';
import type { PlanDraft } from '../plan-draft.ts';
import type { RegisteredKind } from '../registered.ts';
import type { Place } from '../source/place.ts';
import type { Scope } from './scope.ts';

/** What the steps of one definition need from the plan around them. */
export interface Linker {
  draft: PlanDraft;
  /** The name of the procedure for the definition `id`, which it compiles if need be. */
  link(id: string, platform: string | undefined, place: Place): string;
  addProcedure(name: string, procedure: Procedure): void;
  checkPlatform(platform: string, place: Place): void;
  checkRegistered(kind: RegisteredKind, name: string, place: Place): void;
  registeredRole(name: string): Role | undefined;
  /** The roles of that name in the project's pipelines, by pipeline. */
  pipelineRoles(name: string): Map<string, Role>;
  /** The platform of its browser steps: the definition's own, else the nearest caller's. */
  platform?: string;
  /** The folder of the running definition's `on.files`. */
  watchedFolder?: string;
  /** Whether a caller that is not known yet may bring the platform. */
  awaitsCaller: boolean;
}

/** What is the same for all steps of one definition. */
export interface Unit extends Linker {
  configKeys: string[];
  stepIds: Set<string>;
  /** How many steps of each kind have no id, so far. */
  unnamed: Map<string, number>;
  /** Work that must wait until every step is known, as a step may name a later one. */
  afterwards: (() => void)[];
}

/** Where in a definition something is being compiled. */
export interface Context {
  unit: Unit;
  scope: Scope;
  /** The steps that `goto` can reach: a map from id to node for each enclosing list, innermost first. */
  jumpTargets: Map<string, number>[];
  /** Compiles a nested list of steps. */
  compileSteps(steps: Value[], place: Place, context: Context): Block;
}

/** The context inside an `each`, a check or `notify`: no `goto` leaves it, and no later step sees its steps' ids. */
export function apart(context: Context, names: Scope['names'] = {}): Context {
  return { ...context, scope: context.scope.nested(names), jumpTargets: [] };
}

export function seeing(context: Context, names: Scope['names']): Context {
  return { ...context, scope: context.scope.with(names) };
}

/** The part of a plan's node that depends on the step's kind. `compileStep` adds the rest. */
export type NodeBody<Node = PlanNode> = Node extends PlanNode ? Omit<Node, 'name' | 'source' | 'next'> : never;

/** A step's own platform, else that of its definition or caller. If there is none, `lacking` is the error. */
export function platformOf(own: string | undefined, place: Place, { unit }: Context, lacking?: string) {
  if (own) unit.checkPlatform(own, place.at('platform'));
  else if (lacking && !unit.platform && !unit.awaitsCaller) {
    place.error(
      lacking,
      'Add "platform" to the step, its definition or a caller: a target in config/browser-targets.json.',
    );
  }
  return own ?? unit.platform;
}
