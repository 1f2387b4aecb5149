import { Command } from 'commander';
import { expect, test } from 'vitest';
import { raymondConfig, withRaymondAdvice, withRaymondOptions } from './raymond-options.ts';

function parse(line: string) {
  const program = new Command().exitOverride().configureOutput({ outputError() {} });
  const run = withRaymondOptions(program.command('run').option('--dangerously-skip-permissions'));
  program.parse(line.split(' '), { from: 'user' });
  return run;
}

test("Raymond's spellings of its flags are understood", () => {
  const run = parse('run --dangerously-skip-permissions=false --no-debug --on-await reject');
  expect(raymondConfig(run)).toEqual({ dangerously_skip_permissions: false, on_ask: 'reject' });
  expect(run.opts().dangerouslySkipPermissions).toBeUndefined();
  expect(parse('run --dangerously-skip-permissions=true').opts().dangerouslySkipPermissions).toBe(true);
});

test.each([
  ['convert flow', "Raymond's convert: pawl runs a folder"],
  ['--init-config', 'write .raymond/config.toml'],
  ['run --name=nightly', 'use --workflow-id'],
  ['run --nonsense', /'--nonsense'$/],
])('%s is refused', (line, advice) => {
  let complaint = '';
  try {
    parse(line);
  } catch (error) {
    complaint = (error as Error).message;
  }
  expect(withRaymondAdvice(complaint)).toMatch(advice);
});
