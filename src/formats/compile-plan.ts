import { type Block, type DoNode, PLAN_VERSION, type Plan, type PlanNode, type Procedure } from '../plan/plan.ts';
import type { Role } from '../protocol/agent.ts';
import { isMap, mapStrings, mergeDeep, type Value, type ValueMap } from '../protocol/value.ts';
import { type ConfigFile, checkConfigFile, checkPlan } from './check-plan.ts';
import { shown } from './check-shape.ts';
import { noteDataFlow } from './data-flow.ts';
import { readsEnv } from './env-marks.ts';
import { eventSettingsOf, splitPattern } from './events/on.ts';
import { compileExecutor } from './locoagent/compile-executor.ts';
import { compileNotify, withinDefinition } from './native/compile-steps.ts';
import type { Context, Linker } from './native/context.ts';
import { compileValue, fieldsOf } from './native/templates.ts';
import { compilePipeline } from './pipeline/compile-pipeline.ts';
import { compileProfiles } from './pipeline/compile-profiles.ts';
import { type PipelineDefinition, roleOf } from './pipeline/schema.ts';
import { PlanDraft } from './plan-draft.ts';
import { type Finding, inReadingOrder, isError, type Problem } from './problem.ts';
import type { Definition, DefinitionFile } from './read-definition.ts';
import type { RegisteredKind } from './registered.ts';
import type { Source } from './source/parse-source.ts';
import { Place } from './source/place.ts';
import { didYouMean, quote } from './wording.ts';

/** What the compiler needs to know of the project, as it reads no file itself. */
export interface Surroundings {
  /** Whether the plan is to run, or the definition is only being checked. */
  purpose: 'run' | 'check';
  findDefinition(idOrAlias: string): DefinitionFile | undefined;
  definitionIds(): string[];
  /** `config/<id>.json`, if there is one. */
  readConfig(id: string): Source | undefined;
  checkScript(script: string): Finding | undefined;
  checkPlatform(platform: string): Finding | undefined;
  /** The definition that the platform's target names as its `login.steps`. */
  loginSteps?(platform: string): string | undefined;
  checkRegistered(kind: RegisteredKind, name: string): Finding | undefined;
  registeredRole(name: string): Role | undefined;
  /** The profiles of the pipeline `id`, which `file` defines, by name. */
  readProfiles(id: string, file: string): Map<string, Source>;
}

/** There is a plan unless one of the problems is an error. */
export function compilePlan(root: DefinitionFile, surroundings: Surroundings): { plan?: Plan; problems: Problem[] } {
  return new PlanCompiler(root, surroundings).compile();
}

interface Variant {
  /** Of its procedure. */
  name: string;
  platform?: string;
  isEntry: boolean;
}

class PlanCompiler {
  readonly #draft = new PlanDraft();
  readonly #problems: Problem[] = [];
  readonly #procedures = new Map<string, Procedure>();
  /** A definition is compiled once for each platform that it inherits. */
  readonly #variants: { id: string; platform?: string; name: string }[] = [];
  readonly #secrets = new Set<string>();
  readonly #configFiles: ConfigFile[] = [];
  #notify?: Block;
  readonly #root: DefinitionFile;
  readonly #surroundings: Surroundings;

  constructor(root: DefinitionFile, surroundings: Surroundings) {
    this.#root = root;
    this.#surroundings = surroundings;
  }

  compile(): { plan?: Plan; problems: Problem[] } {
    const { id, definition } = this.#root;
    this.#addProcedure(this.#root, undefined);
    const logins = this.#addLogins();
    // What a called definition is warned of on its own is told when that one is checked.
    const own = this.#problems.filter((problem) => isError(problem) || this.#isOwnFile(problem.file));
    this.#problems.splice(0, this.#problems.length, ...own);
    const plan: Plan = {
      version: PLAN_VERSION,
      id,
      procedures: Object.fromEntries(this.#procedures),
      nodes: this.#draft.nodes,
      concurrency: definition ? concurrencyOf(definition) : null,
      budget: definition?.budget,
      notify: this.#notify,
      logins,
      env: this.#draft.env.refs,
      secrets: [...this.#secrets],
    };
    checkPlan(plan, (node) => this.#draft.placeOf(node));
    for (const file of this.#configFiles) checkConfigFile(plan, file);
    const problems = inReadingOrder(this.#problems);
    if (problems.some(isError)) return { problems };
    noteDataFlow(plan);
    // The round trip drops the keys that are undefined.
    return { plan: JSON.parse(JSON.stringify(plan)), problems };
  }

  /** Adds a call of the login steps of each target that the plan's browser steps use. */
  #addLogins(): Plan['logins'] {
    const draft = this.#draft;
    const users = new Map(draft.nodes.flatMap((node) => (isInBrowser(node) ? [[node.platform, node] as const] : [])));
    const calls = [...users].flatMap(([platform, user]) => {
      const [id, place] = [this.#surroundings.loginSteps?.(platform), draft.placeOf(user)];
      if (id === undefined || id === this.#root.id || !place) return [];
      const found = this.#surroundings.findDefinition(id);
      if (!found) {
        const message = `The target ${quote(platform)} logs in with ${quote(id)}, but there is no such definition.`;
        place.error(message, 'Add it under definitions/, or correct "login.steps" in config/browser-targets.json.');
        return [];
      }
      const procedure = this.#addProcedure(found, platform);
      const node: PlanNode = { kind: 'call', name: 'log-in', procedure, source: place.position, next: null };
      return [[platform, draft.addBlock([{ node, place }])] as const];
    });
    return calls.length > 0 ? Object.fromEntries(calls) : undefined;
  }

  #isOwnFile(file: string): boolean {
    return file === this.#root.source.file || file === `config/${this.#root.id}.json`;
  }

  #addProcedure(file: DefinitionFile, inherited: string | undefined): string {
    const { id, definition } = file;
    const platform = definition?.platform || inherited;
    const variants = this.#variants.filter((variant) => variant.id === id);
    const known = variants.find((variant) => variant.platform === platform);
    if (known) return known.name;
    const name = variants.length === 0 ? id : `${id}/${platform ?? ''}`;
    const isEntry = this.#variants.length === 0;
    this.#variants.push({ id, platform, name });
    this.#problems.push(...file.problems);
    if (definition) this.#procedures.set(name, this.#compileProcedure(file, definition, { name, platform, isEntry }));
    return name;
  }

  #compileProcedure(file: DefinitionFile, definition: Definition, variant: Variant) {
    const { platform, isEntry } = variant;
    const place = this.#placeIn(file.source);
    const linker = this.#linker(platform);
    const defaults = this.#defaultsOf(definition);
    const config = mergeDeep(defaults, this.#overridesOf(file.id, variant.name, Object.keys(defaults)));
    for (const name of definition.secrets ?? []) this.#secrets.add(name);
    const { webhook } = eventSettingsOf(definition.on ?? undefined);
    if (webhook) this.#secrets.add(webhook.secretName);
    if (definition.platform) linker.checkPlatform(definition.platform, place.at('platform'));

    return withinDefinition(linker, Object.keys(config), (context): Procedure => {
      const isNative = 'steps' in definition;
      const body = isNative
        ? context.compileSteps(definition.steps, place.at('steps'), context)
        : 'nodes' in definition
          ? this.#compilePipeline(file, definition, variant, context)
          : compileExecutor(definition, place, context);
      const missing = 'executor' in definition && this.#surroundings.checkScript(definition.executor);
      if (missing) place.at('executor').report(missing);
      if (isEntry && definition.notify) this.#notify = compileNotify(definition.notify, place.at('notify'), context);
      const result = isNative ? fieldsOf(definition, place, context)('result', compileValue) : undefined;
      const practice = isNative && definition.practice ? this.#withEnvMarks(definition.practice) : undefined;
      return { body, config, practice, stepIds: [...context.unit.stepIds], result };
    });
  }

  #compilePipeline({ id, source }: DefinitionFile, pipeline: PipelineDefinition, variant: Variant, { unit }: Context) {
    const files = [...this.#surroundings.readProfiles(id, source.file)].map(([name, profile]) => {
      this.#problems.push(...profile.problems, ...profile.repeatedKeys);
      return [name, { value: profile.value, place: this.#placeIn(profile) }] as const;
    });
    const profiles = compileProfiles(new Map(files), this.#draft.env);
    for (const name of profiles.secrets) this.#secrets.add(name);
    return compilePipeline(pipeline, { ...variant, profiles }, this.#placeIn(source), unit);
  }

  #linker(platform: string | undefined): Linker {
    const { files } = eventSettingsOf(this.#root.definition?.on ?? undefined);
    return {
      draft: this.#draft,
      platform,
      watchedFolder: files && splitPattern(files.pattern).folder,
      awaitsCaller: this.#surroundings.purpose === 'check' && this.#root.definition?.hidden === true,
      link: (id, inherited, place) => this.#link(id, inherited, place),
      addProcedure: (name, procedure) => this.#procedures.set(name, procedure),
      pipelineRoles: (name) => this.#pipelineRoles(name),
      registeredRole: (name) => this.#surroundings.registeredRole(name),
      checkRegistered: (kind, name, place) => {
        const finding = this.#surroundings.checkRegistered(kind, name);
        if (finding) place.report(finding);
      },
      checkPlatform: (name, place) => {
        const finding = this.#surroundings.checkPlatform(name);
        if (finding) place.report(finding);
      },
    };
  }

  #pipelineRoles(name: string): Map<string, Role> {
    const found = this.#surroundings.definitionIds().flatMap((id) => {
      const definition = this.#surroundings.findDefinition(id)?.definition;
      const roles = definition && 'nodes' in definition ? definition.agent_definitions : undefined;
      const written = roles?.find(({ role_id }) => role_id === name);
      return written ? [[id, roleOf(written)] as const] : [];
    });
    return new Map(found);
  }

  #link(id: string, inherited: string | undefined, place: Place): string {
    const found = id === this.#root.id ? this.#root : this.#surroundings.findDefinition(id);
    if (found) return this.#addProcedure(found.id === this.#root.id ? this.#root : found, inherited);
    const hint = id.includes('{{')
      ? '"call" takes a fixed id. To choose at run time, put several calls in a "switch".'
      : (didYouMean(id, this.#surroundings.definitionIds()) ?? 'Add that definition under definitions/.');
    place.error(`There is no definition ${quote(id)} to call.`, hint);
    return id;
  }

  /** An executor gets its config exactly as it is written, and so does a pipeline, as its first state. */
  #defaultsOf(definition: Definition): ValueMap {
    const defaults = definition.config ?? {};
    if ('nodes' in definition) return mergeDeep({ metadata: definition.metadata ?? {} }, defaults);
    return 'steps' in definition ? this.#withEnvMarks(defaults) : defaults;
  }

  #withEnvMarks(config: ValueMap): ValueMap {
    return mapStrings(config, (text) => this.#draft.env.mark(text)) as ValueMap;
  }

  #overridesOf(id: string, procedure: string, known: string[]): ValueMap {
    const source = this.#surroundings.readConfig(id);
    if (!source) return {};
    this.#problems.push(...source.problems, ...source.repeatedKeys);
    if (isMap(source.value)) {
      warnOfEnvRefs(source.value, this.#placeIn(source));
      this.#configFiles.push({ procedure, known, given: Object.keys(source.value), place: this.#placeIn(source) });
      return source.value;
    }
    if (source.value !== undefined) {
      const message = `A config file must be a map, but this one is ${shown(source.value)}.`;
      this.#placeIn(source).error(message, 'Write {"key": value, …}, or remove the file.');
    }
    return {};
  }

  #placeIn(source: Source): Place {
    return new Place(source, (problem) => this.#problems.push(problem));
  }
}

const isInBrowser = (node: PlanNode): node is DoNode & { platform: string } =>
  node.kind === 'do' && node.activity === 'browser' && node.platform !== undefined;

function warnOfEnvRefs(value: Value, place: Place): void {
  if (Array.isArray(value)) for (const [index, item] of value.entries()) warnOfEnvRefs(item, place.at(index));
  else if (isMap(value)) for (const [key, item] of Object.entries(value)) warnOfEnvRefs(item, place.at(key));
  else if (typeof value === 'string' && readsEnv(value)) {
    place.warn(
      'A config file holds plain values, so this ${NAME} is passed on as it is written.',
      'To read the environment, put the reference in the "config" of a definition with "steps".',
    );
  }
}

function concurrencyOf(definition: Definition): number | null {
  if (definition.concurrency !== undefined) return definition.concurrency;
  return 'executor' in definition || definition.platform || definition.schedule ? 1 : null;
}
