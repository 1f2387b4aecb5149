import type { Command } from 'commander';
import { withClient, workflowCommand, workflowOf } from '../context.ts';
import { EXIT, note, printResult } from '../output.ts';
import { oneLine, stderrColors } from '../text.ts';
import { changesView, schedulesView } from '../views/schedules.ts';

export function registerSchedule(program: Command): void {
  const schedule = program
    .command('schedule')
    .description('apply, list, pause, resume or remove schedules, webhooks and watched folders');

  const apply = schedule
    .command('apply')
    .description("make the schedules match the definitions' `schedule` and `on`")
    .argument('[workflows...]', 'ids, aliases or paths (default: all)')
    .option('--id <id>', 'the same as an argument')
    .option('--dry-run', 'only show what would change');
  apply.action(async (workflows: string[], { id, dryRun }: { id?: string; dryRun?: true }) => {
    const named = id === undefined ? workflows : [...workflows, id];
    const changes = await withClient(apply, (pawl) => pawl.schedules.apply(named, { dryRun }));
    printResult(apply, changes, () => changesView(changes));
    if (dryRun) note('This was a dry run: nothing has changed.');
    else if (changes.some(({ change }) => change === 'created')) {
      note(
        stderrColors.dim(
          'Schedules and events start runs while pawl is up. `pawl up --at-login` brings it back after a restart.',
        ),
      );
    }
    if (changes.some(({ broken }) => broken)) process.exitCode = EXIT.usage;
  });

  const list = schedule
    .command('list')
    .description('show each schedule with its next three times, and each webhook and watched folder');
  list.action(async () => {
    const schedules = await withClient(list, (pawl) => pawl.schedules.list());
    printResult(list, schedules, () => schedulesView(schedules));
  });

  const switches = { pause: 'let its slots pass until `resume`', resume: 'fire again from the next slot on' };
  for (const verb of ['pause', 'resume'] as const) {
    const command = workflowCommand(schedule, verb).description(switches[verb]);
    command.action(async () => {
      await withClient(command, async (pawl) => {
        const first = await pawl.schedules[verb](workflowOf(command));
        const all = (await pawl.schedules.list()).filter(({ id }) => id === first.id);
        printResult(command, first, () => schedulesView(all));
      });
    });
  }

  const remove = workflowCommand(schedule, 'remove').description('remove a schedule until the next `apply`');
  remove.action(async () => {
    const removed = await withClient(remove, (pawl) => pawl.schedules.remove(workflowOf(remove)));
    printResult(remove, removed, () => `${oneLine(removed.id)} is no longer scheduled.`);
  });
}
