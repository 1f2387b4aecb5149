import { execFileSync } from 'node:child_process';
import { open } from 'node:fs/promises';
import { expect, onTestFinished, test } from 'vitest';
import { signal, untilGone } from './support/processes.ts';
import { projectAndSite } from './support/project-and-site.ts';

const { project, site, json, posted, start, inboxOf } = projectAndSite();

test('a step that was held up until another worker called it unknown does not act afterwards', async () => {
  const bodyFile = project.path('body');
  execFileSync('mkfifo', [bodyFile]);
  const send = { http: { url: `${site().url}/held`, method: 'POST', bodyFile } };
  // The second item keeps the run open, as the steps of a closed one are ended anyway.
  const item = { switch: [{ if: '{{ item == 1 }}', steps: [send] }, { steps: [{ approve: { text: 'Go on?' } }] }] };
  project.define({ id: 'held', steps: [{ each: [1, 2], steps: [item] }] });
  const first = (await project.status())!.workerPid!;
  const runId = await start('held');
  const body = await open(bodyFile, 'w');
  signal(first, 'SIGSTOP');
  onTestFinished(() => signal(first, 'SIGCONT'));
  await body.writeFile('x').finally(() => body.close());

  project.spawn(['worker']);
  await inboxOf(runId);
  expect((await json('status', 'held')).unknownEffects).toHaveLength(1);
  signal(first, 'SIGCONT');
  // It finishes its steps before it ends.
  signal(first, 'SIGTERM');
  await untilGone(first);
  expect(posted('/held')).toEqual([]);
});
