import { expect, onTestFinished, test } from 'vitest';
import { startSite } from '../../../test/support/site.ts';
import { stepContext } from '../../../test/support/step-context.ts';
import { runHttpAt } from './run-http.ts';

test('a request goes to the addresses that were checked, whatever its name resolves to', async () => {
  const site = await startSite({ '/': { body: 'Here.' } });
  onTestFinished(() => site.close());
  const input = { url: site.url.replace('127.0.0.1', 'localhost'), method: 'POST' };
  await expect(runHttpAt([], input, stepContext())).rejects.toMatchObject({ failure: { code: 'unsent' } });
  expect(site.received()).toEqual([]);
  const { value } = await runHttpAt([{ address: '127.0.0.1', family: 4 }], input, stepContext());
  expect(value).toMatchObject({ text: 'Here.' });
});
