import type { Command } from 'commander';
import { projectOf } from '../context.ts';
import { EXIT, note, printResult } from '../output.ts';
import { plain } from '../text.ts';

export function registerNotify(program: Command): void {
  const notify = program.command('notify').description('set up and test notices to your phone or by mail');
  const test = notify.command('test').description('send a notice through each channel, or say how to set one up');
  test.action(async () => {
    const { tryChannels } = await import('../../notices/try-channels.ts');
    const { channels, warnings } = await tryChannels(projectOf(test));
    for (const warning of warnings) note(warning);
    if (channels.some(({ sent }) => !sent)) process.exitCode = EXIT.failed;
    const lines = channels.map(({ channel, sent, buttons, problem }) => {
      const verdict = !sent
        ? 'not sent.'
        : buttons
          ? 'sent. Drafts will have buttons.'
          : 'sent. Drafts will have no buttons.';
      return plain(`${channel}: ${verdict} ${problem ?? ''}`).trim();
    });
    printResult(test, channels, () => lines.join('\n'));
  });
}
