import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { runTool } from '../../src/activities/agent/run-tool.ts';
import { runTurn } from '../../src/activities/agent/run-turn.ts';
import { runClaude } from '../../src/activities/claude/run-claude.ts';
import { runLlm } from '../../src/activities/llm/run-llm.ts';
import { runRaymond } from '../../src/activities/raymond/run-raymond.ts';
import { StepError } from '../../src/activities/step-runner.ts';
import { findDefinition, loadPlan } from '../../src/project/catalog/catalog.ts';
import { masker } from '../../src/project/folder/mask.ts';
import { type ModelTurn, startModel } from './model.ts';
import { World } from './simulation.ts';
import { stepContext } from './step-context.ts';

const RUNNERS = { agent: runTurn, tool: runTool, claude: runClaude, llm: runLlm, raymond: runRaymond };

/**
 * The machine with the real runners of agents, and no Temporal, in a fresh project with a scripted model. The test fails
 * if the model had to reject a conversation. Other steps are played by the `world`.
 */
export async function agentLab(...script: ModelTurn[]) {
  const model = await startModel(...script);
  onTestFinished(() => expect(model.rejected).toEqual([]));
  const base = stepContext();
  const { project } = base;
  const env: Record<string, string> = { ...base.env, ...model.env };
  const world = new World();

  async function perform(call) {
    const signal = AbortSignal.timeout(call.timeoutMs);
    const context = {
      ...base,
      env,
      signal,
      step: call.label,
      visit: call.visit,
      needsPrice: call.needsPrice,
      mask: masker(env, {}, []),
    };
    try {
      return { result: await RUNNERS[call.activity](JSON.parse(JSON.stringify(call.input)), context) };
    } catch (error) {
      return { failure: error instanceof StepError ? error.failure : { code: 'error', message: String(error) } };
    }
  }

  const lab = {
    model,
    world,
    env,
    project,
    logged: base.logged,
    perform,
    /** Every activity so far. */
    calls: [] as any[],
    /** May give an outcome in the place of the runner's, which `perform` yields. */
    intercept: (_call: any, perform: () => Promise<any>): any => perform(),
    /** The latest run. */
    current: undefined as any,

    write(file: string, content: unknown): string {
      const path = join(project.root, file);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
      return path;
    },

    /** Runs a definition with these steps, or with one agent step that has these settings. */
    async run(what: any, facts?: any) {
      const steps = Array.isArray(what) ? what : [{ id: 'a', agent: { prompt: 'The task.', ...what } }];
      return lab.runFile(lab.write('definitions/main.json', { steps }), facts);
    },

    async runFile(file: string, facts?: any) {
      const run = world.startPlan(loadPlan(project, findDefinition(project, file)), facts);
      lab.current = run;
      const mine = () => run.tasks.filter(({ task }: any) => task.kind === 'step' && task.call.activity in RUNNERS);
      const isDue = () => mine().length > 0;
      for (run.proceed(isDue); isDue(); run.proceed(isDue)) {
        await Promise.all(
          mine().map(async (pending) => {
            const { call } = pending.task;
            lab.calls.push(call);
            run.reply(pending, { kind: 'step', outcome: await lab.intercept(call, () => perform(call)) });
          }),
        );
      }
      return run.finish();
    },

    /** The messages of a request, by default the last. */
    sent: (index = -1): any[] => model.requests.at(index)!.body.messages,
    results: (index = -1): string[] => lab.sent(index).flatMap(({ role, content }) => (role === 'tool' ? content : [])),
    offered: (index = 0): string[] => model.requests.at(index)!.body.tools?.map((tool) => tool.function.name) ?? [],
  };
  return lab;
}
