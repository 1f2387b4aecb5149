import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { agentLab } from '../../../../test/support/agent-lab.ts';
import { calling, type ModelTurn } from '../../../../test/support/model.ts';
import { runFolder } from '../../../project/folder/run-files.ts';

const write = (path = 'out.txt') => calling(['write', { path, text: 'x' }]);

/** Runs an agent under observers that are given as the source of their hooks. */
async function observed(hooks: string[], script: ModelTurn[], prepare = (_lab: any) => {}) {
  const lab = await agentLab(...script);
  const registered = hooks.map((source, at) => `context.registerObserver({ name: 'o${at}', ${source} });`);
  lab.write('plugins/p.js', `export function register(context) { ${registered.join('\n')} }`);
  prepare(lab);
  const record = await lab.run({ tools: ['write'], observers: hooks.map((_, at) => `o${at}`), ifIncomplete: 'return' });
  return { ...lab, ...record, wrote: (file = 'out.txt') => existsSync(join(lab.project.root, file)) };
}

describe('hooks', () => {
  const names = 'LoopStart BeforeLlm LlmAttempt LlmDelta LlmResponse ToolCall ToolResult TurnEnd LoopEnd LoopCancelled';
  const telling = names
    .split(' ')
    .map((name) => `on${name}: (c) => c.log('@${name}')`)
    .join();
  const told = (logged: string[]) =>
    logged
      .filter((line) => line.startsWith('@'))
      .join('')
      .replaceAll('@', ' ')
      .trim();

  test('run in the order of a turn', async () => {
    const { logged } = await observed([telling], [write(), 'Done.']);
    expect(told(logged)).toBe(
      'LoopStart BeforeLlm LlmAttempt LlmResponse ToolCall ToolResult TurnEnd ' +
        'BeforeLlm LlmAttempt LlmDelta LlmDelta LlmResponse TurnEnd LoopEnd',
    );
  });

  test('are told of a stop', async () => {
    const { logged, reason } = await observed([telling], [write()], (lab) => {
      lab.intercept = (_, perform) => lab.current.stop() && perform();
    });
    expect([reason, told(logged)]).toEqual(['stopped', expect.stringMatching(/ToolCall LoopCancelled$/)]);
  });

  test('start from the saved state when a turn is run again', async () => {
    const counting =
      "onLlmResponse(c) { c.state.n = (c.state.n ?? 0) + 1; }, onLoopEnd: (c) => c.log('saw ' + c.state.n)";
    const { logged } = await observed(
      [counting],
      [({ body }) => (body.messages.length < 5 ? write() : 'Done.')],
      (lab) => {
        lab.intercept = async (_, perform) => (await perform()) && perform();
      },
    );
    expect(logged.at(-1)).toBe('saw 3');
  });
});

describe('guards', () => {
  test('one that throws denies, whatever another would give', async () => {
    const run = await observed(
      ["onToolCall: () => ({ result: 'Fine.' })", "onToolCall() { throw new Error('Oops.'); }"],
      [write(), 'Done.'],
    );
    expect(run.results()).toEqual(['Error: Denied: The observer "o1" failed: Oops.']);
    expect([run.wrote(), run.warnings]).toEqual([false, ['The observer "o1" failed: Oops.']]);
  });

  test('rewritten arguments are judged again by the schema, the folder and the guards ahead', async () => {
    const guard = "onToolCall: (c, { args }) => (args.path === 'guarded' ? { deny: 'Not that.' } : {})";
    const rewrite = "onToolCall: (c) => ({ args: { text: 'x', path: [5, '../up', 'guarded', 'fine'][c.turn - 1] } })";
    const run = await observed([guard, rewrite], [write(), write(), write(), write(), 'Done.']);
    expect(run.results()).toEqual(
      [/must be string/, /outside/, /^Error: Denied: Not that/, /^Wrote fine/].map((text) =>
        expect.stringMatching(text),
      ),
    );
    expect([run.wrote(), run.wrote('guarded')]).toEqual([false, false]);
  });

  test('the first result holds, and changes to results are chained', async () => {
    const hooks = (word: string) =>
      `onToolCall: () => ({ result: '${word}' }), onToolResult: (c, r) => ({ result: r.result + '+${word}' })`;
    const run = await observed([hooks('a'), hooks('b')], [write(), 'Done.']);
    expect([run.results(), run.wrote()]).toEqual([['a+a+b'], false]);
  });

  test('a result is withheld if its reviewer throws', async () => {
    const run = await observed(["onToolResult() { throw new Error('Oops.'); }"], [write(), 'Done.']);
    expect(run.results()).toEqual([expect.stringMatching(/^Error: The tool ran, but its result is withheld/)]);
  });

  test('one that could have stopped the loop fails the step if it throws, and one that is only told does not', async () => {
    const guarded = await observed(["onLlmResponse() { throw new Error('Oops.'); }"], [write()]);
    expect([guarded.status, guarded.wrote(), guarded.usage.outputTokens]).toEqual(['failed', false, 5]);
    const told = await observed(["onLoopStart() { throw new Error('Oops.'); }"], ['Done.']);
    expect([told.status, told.warnings.length]).toEqual(['success', 1]);
  });
});

describe('interventions', () => {
  test('merge: messages follow the results, flags add up, and the first stop holds', async () => {
    const first = "onLlmResponse: (c) => (c.turn === 1 ? { inject: ['a'] } : { stop: 'one', answer: 'Mine.' })";
    const second = "onLlmResponse: (c) => (c.turn === 1 ? { inject: ['b'], skipTools: true } : { stop: 'two' })";
    const run = await observed([first, second], [write(), write()]);
    expect(
      run
        .sent()
        .slice(2)
        .map(({ content }) => content),
    ).toEqual(['Error: This call was not run.', 'a', 'b']);
    expect([run.output.stoppedBy, run.output.text, run.wrote()]).toEqual(['one', 'Mine.', false]);
  });

  test('a turn that is redone for ever ends at the most attempts', async () => {
    const lab = await agentLab('No.');
    lab.write(
      'plugins/p.js',
      "export const register = (c) => c.registerObserver({ name: 'o', onLlmResponse: () => ({ dropReply: true, redoTurn: true }) });",
    );
    const { output } = await lab.run({ observers: ['o'], maxTurns: 1, ifIncomplete: 'return' });
    expect([output.stoppedBy, output.turns, lab.model.requests.length, lab.sent().length]).toEqual([
      'max_attempts',
      1,
      201,
      1,
    ]);
  });
});

describe('shipped observers', () => {
  const looking = ({ body }) =>
    body.tool_choice === 'none'
      ? 'My best.'
      : { message: { ...calling(['search', { pattern: 'a' }]).message, content: 'Looking.' } };

  test.each([
    ['repeated-calls', {}, 'repeated_tool_calls', 5, /same tool calls/],
    ['repeated-text', { hintAt: 2, stopAt: 3 }, 'cross_turn_repetition', 3, /same thing/],
    ['duplicate-search', {}, 'max_turns', 8, /already tried search/],
    ['budget', { tokens: 30 }, 'budget_exhausted', 2, /The task/],
    ['wall-clock', { limit: 0 }, 'wall_deadline', 0, /^$/],
    ['context-size', { tokens: 15 }, 'no_tool', 2, /nearly too long/],
    ['last-turn', {}, 'no_tool', 6, /your last turn/],
  ])('%s', async (name, options, stoppedBy, requests, hint) => {
    const lab = await agentLab(looking);
    const { output } = await lab.run({
      tools: ['search'],
      maxTurns: 6,
      ifIncomplete: 'return',
      observers: [{ name, options }],
    });
    expect([output.stoppedBy, lab.model.requests.length]).toEqual([stoppedBy, requests]);
    expect(requests > 0 ? JSON.stringify(lab.sent()) : '').toMatch(hint);
  });

  test('trajectory', async () => {
    const lab = await agentLab(write(), 'Done.');
    await lab.run({ tools: ['write'], observers: ['trajectory'] });
    const lines = readFileSync(join(runFolder(lab.project, 'test/run'), 'trajectory.jsonl'), 'utf8')
      .trim()
      .split('\n');
    expect(lines.map((line) => JSON.parse(line).event)).toEqual(['reply', 'result', 'reply', 'end']);
  });
});
