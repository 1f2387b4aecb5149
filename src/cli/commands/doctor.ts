import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { Diagnosis } from '../../client/admin/doctor.ts';
import { projectOf } from '../context.ts';
import { EXIT, insistsOnJson, printJson, printText } from '../output.ts';
import { colors, plain } from '../text.ts';

const NAME_WIDTH = 26;
const SYMBOLS = { ok: colors.green('OK'), warning: colors.yellow('!!'), critical: colors.red('XX') };

export function registerDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check the set-up; starts and installs nothing')
    .option('--check-cdp', "also check that each browser target's Chrome answers")
    .action(async ({ checkCdp = false }: { checkCdp?: boolean }, command: Command) => {
      const { examine } = await import('../../client/admin/doctor.ts');
      const project = projectOf(command);
      const checks = await examine(project, { checkCdp });
      if (existsSync(join(project.root, 'config', 'notify.json'))) {
        checks.push(...(await (await import('../../notices/try-channels.ts')).examineChannels(project)));
      }
      const ok = checks.every(({ status }) => status !== 'critical');
      if (!ok) process.exitCode = EXIT.failed;
      // The report is text even when piped, because scripts look for the last line.
      if (insistsOnJson(command)) return printJson({ ok, checks });
      for (const finding of checks) printText(line(finding));
      printText(`\nDOCTOR: ${ok ? 'all critical checks passed' : 'critical checks FAILED'}`);
    });
}

function line({ status, name, detail }: Diagnosis): string {
  return `${SYMBOLS[status]} ${plain(name).padEnd(NAME_WIDTH)} ${plain(detail).replace(/\s*\n\s*/g, ' ')}`;
}
