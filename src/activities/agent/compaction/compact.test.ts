import { expect, test } from 'vitest';
import { agentLab } from '../../../../test/support/agent-lab.ts';
import { flawIn } from '../../../../test/support/conversation-rules.ts';
import { calling } from '../../../../test/support/model.ts';
import { stepContext } from '../../../../test/support/step-context.ts';
import type { Message } from '../../../protocol/agent-plugins.ts';
import { Transcript } from '../transcript.ts';
import { wireMessages } from '../wire.ts';
import { compact } from './compact.ts';
import { estimateTokens, keepLast } from './strategies.ts';

const REPORT = `The report. ${'fact '.repeat(400)}`;

/** Turns with one, two and three calls, so that some cut falls at every place among them. */
function conversation(turns: number): Message[] {
  const messages: Message[] = [{ role: 'user', content: 'The task.', keep: 'task' }];
  for (let turn = 0; turn < turns; turn++) {
    const name = turn === 1 ? 'delegate' : 'read';
    const calls = Array.from({ length: 1 + (turn % 3) }, (_, at) => ({ id: `c${turn}-${at}`, name, arguments: '{}' }));
    const content = turn === 1 ? REPORT : `head ${'a '.repeat(500)} https://example.com/x ${'b '.repeat(500)} tail`;
    messages.push({ role: 'assistant', content: `Turn ${turn}.`, calls });
    messages.push(...calls.map(({ id }) => ({ role: 'tool' as const, callId: id, name, content })));
  }
  return messages;
}

const compacted = (messages: readonly Message[], settings: object, summarise = async () => 'The gist.') =>
  compact(messages, {
    settings: { strategy: 'slice', maxTokens: 100, keepRecent: 4, keepResults: 2, spill: false, ...settings },
    tokens: estimateTokens(messages),
    summarise,
  });

test.each(['slice', 'keep-last', 'summary', 'tiered'])(
  '%s keeps the task and reports, and parts no result from its call',
  async (strategy) => {
    for (let turns = 8; turns < 11; turns++) {
      for (let keepRecent = 1; keepRecent < 10; keepRecent++) {
        const before = conversation(turns);
        const once = (await compacted(before, { strategy, keepRecent }))!.messages;
        const twice = (await compacted(once, { strategy, keepRecent: 1 }))?.messages ?? once;
        for (const after of [once, twice]) {
          expect(flawIn({ messages: wireMessages('Rules.', after) })).toBeUndefined();
          expect(after[0]).toEqual(before[0]);
          expect(after.filter(({ content }) => content.includes(REPORT))).toHaveLength(2);
          expect(estimateTokens(after)).toBeLessThan(estimateTokens(before));
        }
      }
    }
  },
);

test('of several tasks, the first and the present one stay', async () => {
  const [first, ...rest] = conversation(6);
  const task = (content: string): Message => ({ role: 'user', content, keep: 'task' });
  const { messages } = (await compacted([first!, task('Old.'), task('Present.'), ...rest], {}))!;
  expect(messages.slice(0, 2).map(({ content }) => content)).toEqual(['The task.', 'Present.']);
});

test('tiered goes no further than it must, and slices if the summary fails', async () => {
  const tiered = (maxTokens: number, summarise?: () => Promise<string>) =>
    compacted(conversation(30), { strategy: 'tiered', keepResults: 10, maxTokens }, summarise);
  expect((await tiered(20_000))!.report).toMatchObject({ selected: 'keep-last', reliefMet: true });
  const cut = (await tiered(7500))!;
  expect(cut.report.selected).toBe('cut-600');
  expect(cut.messages.at(-1)!.content).toMatch(/^head.*https:\/\/example.com\/x\].*tail$/s);
  expect((await tiered(100))!.report).toMatchObject({ selected: 'summary', summary: 'The gist.', reliefMet: false });
  const { report } = (await tiered(100, () => Promise.reject(new Error('Down.'))))!;
  expect(report).toMatchObject({ selected: 'slice', rollbackReason: 'The summary failed: Down.' });
  expect(await compacted(conversation(9), { strategy: 'keep-last', keepResults: -1 })).toBeUndefined();
});

test('a conversation that was thinned reads back from its files as it was left', async () => {
  const context = stepContext();
  const { transcript: first } = await Transcript.open(context);
  first.system = 'Rules.';
  first.add(...conversation(5));
  const { transcript: second } = await Transcript.open(context, await first.save());
  second.say('More.');
  second.replace(keepLast(second.messages, 1));
  const name = await second.save();
  // Going on from a name takes it out of memory.
  await (await Transcript.open(context, name)).transcript.save();
  const { transcript: read } = await Transcript.open(context, name);
  expect([read.system, read.messages]).toEqual(['Rules.', second.messages]);
  expect(read.messages[2]!.content).toMatch(/left out/);
});

const reading = () => calling(['read', { path: 'a.txt' }]);

test('a loop compacts when it is due, and not at every turn after that', async () => {
  const lab = await agentLab(({ body }) => (body.tools ? reading() : 'The gist.'));
  lab.write('a.txt', 'word '.repeat(200));
  const lengths = async (maxTurns: number, compaction?: object) => {
    lab.model.requests.length = 0;
    await lab.run({ tools: ['read'], maxTurns, ifIncomplete: 'return', compaction });
    return lab.model.requests.map(({ body }) => body.messages.length);
  };
  expect((await lengths(14)).at(-1)).toBe(27);
  expect(await lengths(7, { everyTurns: 3, keepRecent: 2 })).toEqual([1, 3, 5, 4, 6, 8, 4]);
  expect(await lengths(4, { strategy: 'summary', maxTokens: 700, keepRecent: 2 })).toEqual([1, 3, 5, 1, 4]);
  expect(
    lab
      .sent()
      .slice(0, 2)
      .map(({ content }) => content),
  ).toEqual(['The task.', expect.stringContaining('The gist.')]);
  expect(lab.calls.slice(-4).map(({ label }) => label)).toEqual(['a.turn-4', 'a.turn-5', 'a.read-4', 'a.turn-6']);
});

test('the count that the endpoint reports sets it off, and the model can read what was spilled', async () => {
  const lab = await agentLab(
    reading(),
    { ...calling(['list']), usage: { prompt_tokens: 9007, completion_tokens: 1 } },
    ({ body }) => calling(['read', { path: /is in (.*)\]/.exec(body.messages[2].content)![1] }]),
    'Done.',
  );
  lab.write('a.txt', 'word '.repeat(200));
  await lab.run({
    tools: ['read', 'list'],
    compaction: { strategy: 'tiered', maxTokens: 10_000, keepResults: 1, spill: true },
  });
  expect(lab.results().at(-1)).toBe('word '.repeat(200));
});
