import { resolve } from 'node:path';
import type { Command } from 'commander';
import { PawlError } from '../../protocol/errors.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { projectOf } from '../context.ts';
import { insistsOnJson, note, noteProblem, printJson, printResult, printText } from '../output.ts';
import { plain, shortPath } from '../text.ts';

interface GenFlags {
  name?: string;
  force?: true;
  native?: true;
  model?: string;
}

export function registerGen(program: Command): void {
  const command = program
    .command('gen')
    .description('write a Flow from a description, by rules; or a native definition, with a model')
    .argument('<text...>', 'such as "build then test then deploy"')
    .option('-n, --name <name>', 'its name (default: from the first words)')
    .option('-f, --force', 'replace one of that name')
    .option('--native', 'have a model write a native definition, and repair it until it validates')
    .option('--model <model>', 'the model, which implies --native (default: OPENAI_MODEL)');
  command.action(async (words: string[], { native, model, ...saving }: GenFlags) => {
    const { generateDefinition, generateFlow } = await import('../../generate/generate.ts');
    const [project, description] = [projectOf(command), words.join(' ')];
    if (!native && model === undefined) {
      const flow = generateFlow(project, description, saving);
      const run = shellCommand('pawl', 'run', flow.id);
      return printResult(command, flow, () => plain(`Wrote ${shortPath(flow.file)}:\n${flow.outline}\nTry it: ${run}`));
    }
    const log = (text: string) => note(plain(text));
    const { warnings, ...written } = await generateDefinition(project, description, {
      ...saving,
      model,
      env: process.env,
      log,
    });
    for (const warning of warnings) noteProblem(warning);
    printResult(
      command,
      written,
      () => `Wrote ${shortPath(written.file)}. It validates, but a model wrote it: read it before you run it.`,
    );
  });
}

interface SumFlags {
  workspace: string;
  force?: true;
  printContext?: true;
}

export function registerSum(program: Command): void {
  const command = program
    .command('sum')
    .description('write a Flow for working in a folder, from its files, README and commits')
    .argument('[name]', "the new Flow's name")
    .option('-w, --workspace <dir>', 'the folder to look at', '.')
    .option('-f, --force', 'replace a Flow of that name')
    .option('--print-context', 'only print what is found there');
  command.action(async (name: string | undefined, { workspace, force, printContext }: SumFlags) => {
    const { describeWorkspace, generateWorkspaceFlow } = await import('../../generate/generate.ts');
    const project = projectOf(command);
    if (printContext) {
      const context = describeWorkspace(project, resolve(workspace));
      return insistsOnJson(command) ? printJson({ context }) : printText(plain(context));
    }
    if (name === undefined) throw new PawlError('usage', 'Name the new Flow: `pawl sum NAME`.');
    const flow = generateWorkspaceFlow(project, resolve(workspace), name, force);
    const run = `${shellCommand('pawl', 'run', flow.id)} -i TASK`;
    printResult(
      command,
      flow,
      () => `Wrote ${shortPath(flow.file)} (project type: ${flow.projectType}). Try it: ${run}`,
    );
  });
}
