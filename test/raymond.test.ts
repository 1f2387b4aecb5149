import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Pawl } from '../dist/client/index.js';
import { packageRoot } from '../src/project/folder/build.ts';
import { eventually } from './support/eventually.ts';
import { untilGone } from './support/processes.ts';
import { TestProject } from './support/project.ts';
import { expectBoundedPolling } from './support/raymond-polling.ts';

const project = new TestProject();
const pawl = new Pawl({ project: project.root });
const launch = { env: project.env, cwd: project.root };

beforeAll(() => project.up());
afterAll(async () => {
  await pawl.close();
  await project.close();
});

const itemOf = (runId: string) => eventually(async () => (await pawl.progress(runId)).inbox[0] ?? null);

test("a piped run prints Raymond's lines, and takes its input as it was typed", async () => {
  project.write('echo/1_START.sh', 'echo "<print>Hello</print> <goto input=\'$RAYMOND_INPUT\'>END</goto>"');
  project.write('echo/END.sh', 'echo "<result>$RAYMOND_INPUT</result>"');
  const { code, stdout } = await project.pawl(['run', 'echo/1_START.sh', '--input', '1.50', '--workflow-id', 'mine']);
  expect(code).toBe(0);
  expect(stdout.replace(/^\[[\d:]+\] /, '').split('\n')).toEqual([
    'Workflow: mine',
    '[main] 1_START.sh',
    'Hello',
    '  goto -> END.sh',
    '[main] END.sh',
    '  => Result: "1.50"',
    'Agent main terminated with result: 1.50',
    'Workflow completed. Total cost: $0.0000',
    '',
  ]);
});

test('the shipped countdown runs, and lint has its shape, level and exit status', async () => {
  cpSync(join(packageRoot, 'definitions/raymond'), project.path('definitions/raymond'), { recursive: true });
  const { output } = await pawl.run('countdown', { ...launch, input: '2' });
  expect(output).toEqual({ result: 'Lift-off', agents: { main: 'Lift-off' }, total_cost_usd: 0, budget_usd: 0 });

  project.write('faulty/START.sh', 'echo "<goto>GONE</goto>"');
  const { code, json, stderr } = await project.pawl(['lint', 'faulty', '--level', 'info']);
  expect(code).toBe(1);
  expect(json).toEqual([
    { severity: 'error', file: 'START.sh', message: expect.stringContaining('GONE'), check: 'missing-target' },
    expect.objectContaining({ severity: 'info' }),
  ]);
  expect(stderr).toMatch(/^error: START.sh .*\ninfo: .*\n1 error, 0 warnings, 1 info\n$/);
});

test('a question shows files, takes only the files that it asks for, and can time out', async () => {
  project.write(
    'upload.yaml',
    `states:
      START:
        sh: |
          touch "$RAYMOND_TASK_FOLDER/draft.txt"
          echo '<ask next="TAKE" upload_slots="scan.pdf:application/pdf" display_files="draft.txt:Draft">Scan?</ask>'
      TAKE:
        sh: |
          echo "$RAYMOND_INPUT $(cat "$RAYMOND_TASK_FOLDER"/asks/*/scan.pdf)" > taken
          echo '<ask next="MORE" upload_bucket="true" upload_max_count="1" upload_max_size="3">More?</ask>'
      MORE: {sh: 'echo "<ask next=\\"START\\" timeout=\\"1s\\" timeout_next=\\"LATE\\">Still there?</ask>"'}
      LATE: {sh: 'echo "<result>late</result>"'}`,
  );
  const [pdf, png] = [project.write('mine.pdf', 'the scan'), project.write('mine.png', 'x')];
  const { runId } = await pawl.start(project.path('upload.yaml'), launch);
  const scan = await itemOf(runId);
  expect(scan.files?.shown).toEqual([{ label: 'Draft', path: expect.stringMatching(/main\/draft.txt$/) }]);
  await expect(pawl.answer(scan, 'x')).rejects.toThrow('it needs the file "scan.pdf"');
  await expect(pawl.answer(scan, 'x', { files: [{ path: png }] })).rejects.toThrow('not of the type application/pdf');
  await eventually(async () => (await pawl.inbox()).length > 0);
  expect((await project.pawl(['answer', scan.id, '42', '--file', 'scan.pdf=mine.pdf'])).code).toBe(0);

  const more = await eventually(async () => (await pawl.inbox()).find(({ text }) => text === 'More?') ?? null);
  const files = [{ path: pdf }, { path: png, name: '../up.png' }];
  await expect(pawl.answer(more, '', { files })).rejects.toThrow(
    /larger than 3 bytes.*not a plain file name.*at most 1/,
  );
  await pawl.answer(more, '', { files: [{ path: png }] });
  expect((await pawl.wait(runId)).output).toMatchObject({ result: 'late' });
  expect(project.read('taken')).toBe('42 the scan\n');
  expect(readdirSync(more.files!.upload!.folder)).toEqual(['mine.png']);
});

test('a fatal error ends the scripts of other agents, and retry resumes', async () => {
  project.write('fatal/START.sh', 'echo start >> fatal.log; echo "<fork next=\\"CHECK\\">SLOW</fork>"');
  project.write('fatal/SLOW.sh', '[ -e mended ] || { echo $$ > slow.pid; sleep 600; }; echo "<result>slow</result>"');
  project.write(
    'fatal/CHECK.sh',
    'until [ -s slow.pid ]; do sleep 0.1; done; cat mended && echo "<result>ok</result>"',
  );
  const failed = await pawl.run(project.path('fatal'), launch);
  expect(failed).toMatchObject({
    status: 'failed',
    error: expect.stringContaining("'CHECK.sh' failed with exit code 1"),
    output: { result: null, agents: {}, total_cost_usd: 0, budget_usd: 0 },
  });
  await untilGone(Number(project.read('slow.pid')));

  project.write('mended', '');
  const { output } = await pawl.wait((await pawl.retry(failed.runId, launch)).runId);
  expect(output).toMatchObject({ agents: { main: 'ok', main_slow1: 'slow' } });
  expect(project.read('fatal.log')).toBe('start\n');
});

// test/soak/ has the same loop with 5,000 resets.
test('a polling loop has bounded history', () => expectBoundedPolling(project, 8, 4_100_000));

test('50 forked workers all finish, with the worker process killed midway and no script left behind', async () => {
  project.write(
    'crowd/START.sh',
    'mkdir pids; mkdir done; for n in $(seq 50); do echo "<fork n=\\"$n\\">WORK</fork>"; done; echo "<goto>END</goto>"',
  );
  project.write('crowd/END.sh', 'echo "<result>dispatched</result>"');
  project.write(
    'crowd/WORK.sh',
    `if [ $n -gt 25 ] && [ ! -e killed ]; then echo $$ > pids/$n; sleep 600; fi
    echo x >> done/$n; echo "<result>$n</result>"`,
  );
  const { runId } = await pawl.start(project.path('crowd'), launch);
  const filesIn = (folder: string) => (existsSync(project.path(folder)) ? readdirSync(project.path(folder)) : []);
  await eventually(async () => filesIn('done').length === 25 && (await pawl.progress(runId)).active.length === 25);
  const pids = await eventually(() => {
    const written = filesIn('pids').map((name) => Number(project.read(`pids/${name}`)));
    return written.filter(Boolean).length === 25 && written;
  });

  project.write('killed', '');
  await project.kill('worker');
  await untilGone(...pids);

  const numbers = Array.from({ length: 50 }, (_, index) => String(index + 1));
  const workers = Object.fromEntries(numbers.map((n) => [`main_work${n}`, n]));
  const { status, output } = await pawl.wait(runId);
  expect({ status, output }).toMatchObject({
    status: 'success',
    output: { agents: { main: 'dispatched', ...workers } },
  });
  expect(numbers.map((n) => project.read(`done/${n}`))).toEqual(numbers.map(() => 'x\n'));
});
