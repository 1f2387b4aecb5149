import { z } from 'zod';
import { isMap, type Value } from '../../../protocol/value.ts';
import { runShell } from '../../process/process-step.ts';
import { StepError } from '../../step-runner.ts';
import { browserTool } from './browser.ts';
import { fetchTool } from './fetch.ts';
import { FILE_TOOLS } from './files.ts';
import { defineTool } from './tool.ts';

const shell = defineTool({
  name: 'shell',
  description: 'Runs a script with /bin/sh in the working folder, and gives what it printed.',
  args: { script: z.string() },
  onlyReads: false,
  async run({ script }, context) {
    try {
      const { value } = await runShell({ script }, context);
      return printed(value, 'stdout', 'stderr') || 'It printed nothing.';
    } catch (error) {
      if (!(error instanceof StepError)) throw error;
      const { value, doubt } = error.failure;
      const wasKilled = isMap(value) && value.exitCode === null;
      throw new StepError(`${printed(value, 'stdout')}\n${error.message}`.trim(), {
        doubt: wasKilled ? 'lost' : doubt,
      });
    }
  },
});

function printed(value: Value | undefined, ...streams: string[]): string {
  return isMap(value) ? streams.flatMap((stream) => value[stream] || []).join('\n') : '';
}

const submitReport = defineTool({
  name: 'submit_report',
  description: 'Hands in your result, and ends your work. The report must stand on its own.',
  args: { report: z.string().min(1) },
  onlyReads: true,
  run: async ({ report }) => report,
});

export const BUILT_IN_TOOLS = [...FILE_TOOLS, shell, fetchTool, browserTool, submitReport];
