import { join } from 'node:path';
import { actionTraits, VERBS } from '../../formats/native/browser-actions.ts';
import type { ActivityKind } from '../../plan/plan.ts';
import { isProxy } from '../../project/folder/variable-kinds.ts';
import { findOnPath } from '../../project/system/find-program.ts';
import { isMap, type Value, type ValueMap } from '../../protocol/value.ts';
import type { StepRunner } from '../step-runner.ts';
import { type MayRead, mentionedIn, type StepCode } from './variables-read.ts';

interface StepKind {
  /** Imports the runner on first use, since Playwright alone takes a second to load. */
  load(): Promise<StepRunner>;
  /** The runner awaits `aboutToAct` just before it acts. */
  announces?: true;
  /** The URLs that the step would ask for. A practice run checks them, and refuses a step that can reach `anything`. */
  reaches(input: ValueMap): string[] | 'anything';
  /** Tests for the environment variables that the step may read without naming them as `${NAME}`. */
  variables(input: ValueMap, code: StepCode): MayRead[];
}

const none = () => [];
const anything = () => 'anything' as const;
const ofModel: MayRead = (name) => name.startsWith('OPENAI_') || isProxy(name);

/** Whether an agent's call is to a built-in tool that starts no program. */
const isPlainCall = (call: Value | undefined): call is ValueMap =>
  isMap(call) && ['read', 'write', 'list', 'search', 'fetch', 'browser', 'submit_report'].includes(String(call.name));

/** What the worker knows of each kind of step. `reaches` leaves out the project's model, which practice replaces. */
export const STEP_KINDS: Record<ActivityKind, StepKind> = {
  exec: {
    load: async () => (await import('../process/process-step.ts')).runExec,
    announces: true,
    reaches: anything,
    variables: ({ argv }, { program, folder, env }) =>
      program(folder, (Array.isArray(argv) && findOnPath(String(argv[0]), env)) || ''),
  },
  shell: {
    load: async () => (await import('../process/process-step.ts')).runShell,
    announces: true,
    reaches: anything,
    variables: (_, { program, folder }) => program(folder),
  },
  executor: {
    load: async () => (await import('../process/run-executor.ts')).runExecutor,
    announces: true,
    reaches: anything,
    variables: (_, { program, project }) => program(join(project.root, 'workflows')),
  },
  raymond: {
    load: async () => (await import('../raymond/run-raymond.ts')).runRaymond,
    reaches: anything,
    variables: ({ operation, agent }, { program }) =>
      operation === 'script' && isMap(agent)
        ? program(String(agent.cwd), join(String(agent.scope), String(agent.state)))
        : [],
  },
  http: {
    load: async () => (await import('../http/run-http.ts')).runHttp,
    announces: true,
    reaches: ({ url }) => [String(url)],
    variables: () => [isProxy],
  },
  email: {
    load: async () => (await import('../mail/run-email.ts')).runEmail,
    announces: true,
    reaches: anything,
    variables: () => [(name) => name === 'SMTP_URL' || name === 'SMTP_FROM'],
  },
  browser: {
    load: async () => (await import('../browser/run-browser.ts')).runBrowser,
    announces: true,
    reaches: ({ actions }) => (Array.isArray(actions) ? actions.filter(isMap).flatMap(addressesOfAction) : []),
    variables: none,
  },
  proof: {
    load: async () => (await import('../proof/run-proof.ts')).runProof,
    reaches: ({ url }) => [String(url)],
    variables: () => [isProxy],
  },
  llm: { load: async () => (await import('../llm/run-llm.ts')).runLlm, reaches: none, variables: () => [ofModel] },
  agent: {
    load: async () => (await import('../agent/run-turn.ts')).runTurn,
    reaches({ request }) {
      const { endpoint, tools }: ValueMap = isMap(request) ? request : {};
      if (Array.isArray(tools) && tools.some((tool) => isMap(tool) && 'mcp' in tool)) return 'anything';
      return isMap(endpoint) && endpoint.baseUrl ? [String(endpoint.baseUrl)] : [];
    },
    variables: (_, { plugins }) => [ofModel, mentionedIn(plugins())],
  },
  tool: {
    load: async () => (await import('../agent/run-tool.ts')).runTool,
    reaches: ({ call }) =>
      !isPlainCall(call) ? 'anything' : isMap(call.args) && call.args.url ? [String(call.args.url)] : [],
    variables: ({ call }, { program, cwd, plugins }) => (isPlainCall(call) ? [isProxy] : program(cwd, ...plugins())),
  },
  claude: {
    load: async () => (await import('../claude/run-claude.ts')).runClaude,
    reaches: anything,
    variables: (_, { program, folder }) => [(name) => /^(ANTHROPIC|CLAUDE)_/.test(name), ...program(folder)],
  },
  read: { load: async () => (await import('../files/run-read.ts')).runRead, reaches: none, variables: none },
  write: { load: async () => (await import('../files/run-write.ts')).runWrite, reaches: none, variables: none },
  use: {
    load: async () => (await import('../plugins/call-plugin.ts')).runUse,
    announces: true,
    reaches: anything,
    variables: (_, { program, cwd, plugins }) => program(cwd, ...plugins()),
  },
  pipeline: {
    load: async () => (await import('../pipeline/run-pipeline.ts')).runPipeline,
    reaches: ({ op }) => (op === 'function' ? 'anything' : []),
    variables(input, { program, cwd, plugins }) {
      if (input.op === 'function') return program(cwd, ...plugins());
      // A profile refers to variables as $NAME. The rest of the input is the run's state, which is no code.
      return [mentionedIn([...(JSON.stringify(input).match(/\$\{?\w+/g) ?? []), ...plugins()])];
    },
  },
};

function addressesOfAction(action: ValueMap): string[] {
  return VERBS.filter((verb) => verb in action).flatMap((verb) => {
    const subject = action[verb];
    const { fetches } = actionTraits(verb, subject);
    const mayBeUrl = typeof subject === 'string' && /^\s*https?:/i.test(subject);
    return fetches === 'always' || (fetches && mayBeUrl) ? [String(subject)] : [];
  });
}
