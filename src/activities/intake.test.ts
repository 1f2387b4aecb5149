import { expect, onTestFinished, test } from 'vitest';
import { startFlood } from '../../test/support/flood.ts';
import { failureOf, stepContext } from '../../test/support/step-context.ts';
import { runHttp } from './http/run-http.ts';
import { Intake } from './intake.ts';
import { runLlm } from './llm/run-llm.ts';
import { runShell } from './process/process-step.ts';

async function flooding() {
  const flood = await startFlood();
  onTestFinished(flood.close);
  return flood;
}

/** Takes all the shared room, until the function that it yields is called. */
function fillRoom() {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const holding = Intake.during(new AbortController().signal, (intake) => intake.add(2 ** 28).then(() => released));
  const free = () => Promise.all([release(), holding]).then(() => {});
  onTestFinished(free);
  return free;
}

test('endless replies are taken in turn, and a large one among them arrives whole', async () => {
  const flood = await flooding();
  const endless = Array.from({ length: 12 }, () => failureOf(runHttp({ url: flood.url }, stepContext())));
  const { value }: any = await runHttp({ url: `${flood.url}/20` }, stepContext());
  expect(value.text).toHaveLength(20 * 2 ** 20);
  for (const { message } of await Promise.all(endless)) expect(message).toContain('the reply is over 100 MB');
  // 300 MB is the bound, and each connection's buffers in the kernel hold a few more. Unbounded, it is 1,200.
  expect(flood.mostUnderWay).toBeLessThan(600);
});

test("a model's endless reply is cut off", async () => {
  const env = { OPENAI_BASE_URL: (await flooding()).url, OPENAI_API_KEY: 'test', OPENAI_MODEL: 'test' };
  const { message } = await failureOf(runLlm({ prompt: 'Hi' }, stepContext({ env })));
  expect(message).toContain('the reply is over 100 MB');
});

test('while there is no room, a small step goes on, and a large one waits and loses no output', async () => {
  const free = fillRoom();
  const order: string[] = [];
  const print = async (name: string, script: string) => {
    const { value }: any = await runShell({ script }, stepContext());
    order.push(name);
    return [value.stdout.length, value.stderr.length];
  };
  const large = print('large', 'yes | head -c 3000000; yes "" | head -c 1000000 >&2');
  expect(await print('small', 'sleep 1; echo done')).toEqual([5, 0]);
  await free();
  expect([await large, order]).toEqual([
    [3_000_000, 1_000_000],
    ['small', 'large'],
  ]);
});

test('a step that waits for room can be stopped', async () => {
  fillRoom();
  const signal = AbortSignal.timeout(500);
  const steps = [
    runHttp({ url: `${(await flooding()).url}/5` }, stepContext({ signal })),
    runShell({ script: 'yes | head -c 3000000' }, stepContext({ signal })),
  ];
  for (const { message } of await Promise.all(steps.map(failureOf))) expect(message).toContain('timeout');
});
