import { afterAll, describe, expect, test } from 'vitest';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';
import { inTerminal } from './support/terminal.ts';

const project = new TestProject({ ownProcesses: 'once' });
afterAll(() => project.close());

const pawl = (...args: string[]) => project.pawl(args);

project.define({
  id: 'drafts',
  steps: [
    {
      id: 'all',
      each: '{{ input }}',
      as: 'draft',
      steps: [{ id: 'ok', approve: { text: '{{ draft }}' } }, { set: { sent: '{{ steps.ok.text }}' } }],
    },
  ],
  result: '{{ steps.all.map(each, each.sent) }}',
});
project.define({ id: 'question', steps: [{ ask: { prompt: 'How many?', schema: { type: 'integer', minimum: 1 } } }] });

/** The ids of a run's items by their text, once that many wait. */
function itemsOf(runId: string, count: number): Promise<Record<string, string>> {
  return eventually(async () => {
    const items = (await pawl('inbox')).json.filter((item: any) => item.runId === runId);
    return items.length === count && Object.fromEntries(items.map((item: any) => [item.text, item.id]));
  });
}

test('drafts are approved, edited and rejected, and only the first answer counts', async () => {
  const { runId } = (await pawl('start', 'drafts', '-i', '["a", "b", "c", "d"]')).json;
  const { a, b, c, d } = await itemsOf(runId, 4);
  expect((await pawl('summary')).stdout).toContain(`pawl approve ${a}`);

  expect((await pawl('approve', a, '--text', '$(edited) {{ a }}')).code).toBe(0);
  expect((await pawl('reject', b)).code).toBe(0);
  const late = await pawl('approve', b, c, d);
  expect(late).toMatchObject({ code: 1, json: { approved: [{ id: c }, { id: d }], refused: [{ id: b }] } });
  expect(late.stderr).toContain('Nothing changed');

  expect((await pawl('wait', runId)).json.output).toEqual(['$(edited) {{ a }}', 'c', 'd']);
});

test('an answer that does not fit the schema leaves the question waiting', async () => {
  const { runId } = (await pawl('start', 'question')).json;
  const id = (await itemsOf(runId, 1))['How many?'];
  expect(await pawl('answer', id, '0')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('a whole number of at least 1'),
  });
  expect((await pawl('approve', id)).code).toBe(1);
  expect((await pawl('answer', id, '3')).code).toBe(0);
  expect((await pawl('wait', runId)).json.output).toBe(3);
});

describe.runIf(process.platform === 'linux')('on a terminal', () => {
  const promptFor = (text: string) => new RegExp(`${text}\\r\\n[^\\n]*\\[l\\]ater\\? `);

  test('run prompts for each draft, and drops a prompt that is settled elsewhere', async () => {
    const terminal = inTerminal(project, 'run', 'drafts', '--key', 'pty', '-i', '["first", "second", "third"]');
    await terminal.after(promptFor('first'), 'e\r');
    await terminal.after(/> [^\n]*first/, ' edited\r');
    await terminal.after(promptFor('first edited'), 'a\r');
    await terminal.after(promptFor('second'), 'r\r');
    await terminal.after(promptFor('third'));
    await pawl('approve', (await itemsOf('drafts/pty', 1)).third);

    await terminal.exit;
    expect(JSON.parse(project.read('record.json')).output).toEqual(['first edited', 'third']);
  });

  test('Ctrl-C at a prompt stops the run', async () => {
    const terminal = inTerminal(project, 'run', 'question');
    await terminal.after(/empty for later/, '\x03');
    expect(await terminal.exit).toBe(3);
    expect(JSON.parse(project.read('record.json')).reason).toBe('stopped');
  });
});
