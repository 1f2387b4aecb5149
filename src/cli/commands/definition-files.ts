import { type Command, Option } from 'commander';
import { count } from '../../protocol/clip.ts';
import { PawlError } from '../../protocol/errors.ts';
import { LINT_LEVELS, type LintFinding } from '../../protocol/lint.ts';
import { type GlobalOptions, projectOf, withClient, workflowCommand, workflowOf } from '../context.ts';
import { EXIT, insistsOnJson, note, printForecast, printResult, problemView, wantsJson } from '../output.ts';
import { colors, plain, shortPath } from '../text.ts';

const NEW_FORMATS = ['yaml', 'json', 'flow'] as const;

export function registerNew(program: Command): void {
  const command = workflowCommand(program, 'new', 'the new id')
    .description('write a starter definition')
    .addOption(
      new Option('--format <format>', "the file's format (default: yaml; with --dir, flow)").choices(NEW_FORMATS),
    );
  command.action(async (_name, given: { format?: (typeof NEW_FORMATS)[number] }) => {
    const { format: template = command.optsWithGlobals<GlobalOptions>().dir ? 'flow' : 'yaml' } = given;
    if (template === 'flow') return createFlow(command);
    const { createDefinition } = await import('../../client/definitions/create-definition.ts');
    const created = createDefinition(projectOf(command), workflowOf(command), template);
    printResult(command, created, () => `Wrote ${shortPath(created.file)}. Try it: pawl run ${created.id}`);
  });
}

async function createFlow(command: Command): Promise<void> {
  const { saveFlow } = await import('../../client/flows/flow-files.ts');
  const { name: id, file } = saveFlow(projectOf(command), { name: workflowOf(command), components: [] });
  const example = '{"type": "dialog", "id": 0, "mode": "Build", "prompt": "Do {#prompt#}"}';
  printResult(command, { id, file }, () => `Wrote ${shortPath(file)}. Now give it components, such as\n  ${example}`);
}

export function registerDelete(program: Command): void {
  const command = workflowCommand(program, 'delete')
    .description("delete a definition's file")
    .option('--dry-run', 'only say what the deletion would do');
  command.action(async (_name: string, { dryRun }: { dryRun?: true }) => {
    if (dryRun)
      return printForecast(command, await withClient(command, (pawl) => pawl.forecastDelete(workflowOf(command))));
    const deleted = await withClient(command, (pawl) => pawl.delete(workflowOf(command)));
    printResult(command, deleted, () => `Deleted ${shortPath(deleted.file)}. Its history and ledger keys are kept.`);
  });
}

interface Flags {
  id?: string;
  all?: true;
  level: LintFinding['severity'];
  win?: true;
}

export function registerValidate(program: Command): void {
  const command = program
    .command('validate')
    .aliases(['check', 'lint'])
    .description('check definitions without running them')
    .argument('[workflows...]', 'ids, aliases or paths (default: all)')
    .option('--id <id>', 'the same as an argument')
    .option('--all', 'every definition, whichever are named')
    .addOption(
      new Option('--level <level>', 'the least grave problems to show').choices(LINT_LEVELS).default('warning'),
    )
    .option('--win', "for Raymond: check the scope's .bat and .ps1 states in place of its .sh ones");
  command.action(async (workflows: string[], { id, all, level, win }: Flags) => {
    const { lintDefinition, validateDefinitions } = await import('../../client/definitions/definitions.ts');
    const named = all ? [] : workflows.concat(id ?? []);
    const [only] = named.length === 1 ? named : [];
    const findings = only && lintDefinition(projectOf(command), only, win ? 'windows' : 'unix');
    if (findings) return reportLint(command, findings, level);

    const checked = validateDefinitions(projectOf(command), named);
    // `check` is what a CI job calls, and must not pass for having looked in the wrong place.
    if (checked.length === 0 && program.args[0] === 'check') {
      throw new PawlError('refused', 'There is no definition to check. Name the folder with --project or --dir.');
    }
    // A fault in a definition that others call is reported for each of them.
    const problems = new Map(checked.flatMap((each) => each.problems).map((each) => [problemView(each), each]));
    for (const [text, { severity }] of problems) if (severity === 'error' || level !== 'error') note(text);

    const errors = [...problems.values()].filter(({ severity }) => severity === 'error').length;
    const definitions = checked.map(({ id, file, broken, problems }) => ({ id, file, broken, problems }));
    const tally = `${count(errors, 'error')}, ${count(problems.size - errors, 'warning')}`;
    printResult(command, { broken: errors > 0, definitions }, () =>
      colors[errors > 0 ? 'red' : 'green'](`Checked ${count(checked.length, 'definition')}: ${tally}.`),
    );
    if (errors > 0) process.exitCode = EXIT.usage;
  });
}

/** Reports on a Raymond scope in Raymond's shapes, and with its exit status. */
function reportLint(command: Command, all: LintFinding[], level: LintFinding['severity']): void {
  const levels = LINT_LEVELS.slice(0, LINT_LEVELS.indexOf(level) + 1);
  const findings = all.filter(({ severity }) => levels.includes(severity));
  const tally = levels.map((each) => count(findings.filter(({ severity }) => severity === each).length, each));
  const lines = findings.map(({ severity, message, check }) => plain(`${severity}: ${message} (${check})`));
  const text = findings.length > 0 ? [...lines, tally.join(', ')].join('\n') : 'No issues found.';
  if (wantsJson(command) && !insistsOnJson(command)) note(text);
  printResult(command, findings, () => text);
  if (findings.some(({ severity }) => severity === 'error')) process.exitCode = EXIT.failed;
}
