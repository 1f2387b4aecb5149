import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { answer } from '../../src/plan/machine/machine.ts';
import { findDefinition, loadPlan } from '../../src/project/catalog/catalog.ts';
import { agentLab } from './agent-lab.ts';
import { type ClaudeTurn, installClaude } from './claude.ts';
import type { ModelTurn } from './model.ts';

/** A script that prints this text as it is. */
export const says = (text: string) => `cat <<'END'\n${text}\nEND\n`;

/** A prompt that allows these transitions, each a YAML flow map without its braces. */
export const allowing = (entries: string[], body = 'Choose.', more = '') =>
  `---\n${more}allowed_transitions:\n${entries.map((entry) => `  - {${entry}}\n`).join('')}---\n${body}`;

/** An agent lab with Raymond workflows in it. Files go into `flow/`, unless their name has a folder or is a YAML file's. */
export async function raymondLab(files: Record<string, string>, ...script: ModelTurn[]) {
  const lab = await agentLab(...script);
  const { project, world } = lab;
  for (const [name, text] of Object.entries(files)) lab.write(/\/|\.yaml$/.test(name) ? name : `flow/${name}`, text);

  /** Each activity goes on by itself, as under Temporal. */
  async function drive(run) {
    lab.current = run;
    const running = new Map<string, Promise<void>>();
    const perform = async (pending) => {
      lab.calls.push(pending.task.call);
      run.reply(pending, { kind: 'step', outcome: await lab.perform(pending.task.call) });
      running.delete(pending.id);
    };
    while (run.proceed(() => run.tasks.length > 0).tasks.length > 0) {
      for (const pending of run.tasks) if (!running.has(pending.id)) running.set(pending.id, perform(pending));
      await Promise.race(running.values());
    }
    return run;
  }

  return Object.assign(lab, {
    path: (file: string) => join(project.root, file),
    read: (file: string) => readFileSync(join(project.root, file), 'utf8'),

    /** Goes on until the run is over or waits for a person. */
    start: (entry = 'flow', facts?: any) =>
      drive(world.startPlan(loadPlan(project, findDefinition(project, entry)), facts)),

    async record(entry?: string, facts?: any) {
      return (await this.start(entry, facts)).finish();
    },

    /** The main agent's result, or else the run's error. */
    async result(entry?: string, facts?: any): Promise<string> {
      const { output, error } = await this.record(entry, facts);
      return output?.result ?? error;
    },

    /** Settles the first item of the latest run's inbox, and goes on. */
    settle(given: any) {
      answer(lab.current.machine, lab.current.inbox[0].id, given);
      return drive(lab.current);
    },

    /** What the user and the model had said in a request. */
    said: (index = -1): string[] =>
      lab.sent(index).flatMap(({ role, content }) => (['user', 'assistant'].includes(role) && content) || []),

    useClaude(...turns: ClaudeTurn[]) {
      const bin = join(project.root, 'bin');
      lab.env.PATH = `${bin}:/usr/bin:/bin`;
      const claude = installClaude(bin, ...turns);
      symlinkSync(process.execPath, join(bin, 'node'));
      return claude;
    },
  });
}
