import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { historyFromJSON } from '@temporalio/common/lib/proto-utils';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { packageRoot } from '../src/project/folder/build.ts';
import { textsIn } from './support/histories.ts';

Runtime.install({ logger: new DefaultLogger('ERROR') });

const bundle = readFileSync(join(packageRoot, 'dist/workflow-bundle.js'), 'utf8');
const sinks = { runLog: { append: { fn() {} }, itemize: { fn() {} }, draw: { fn() {} } } };
const folder = join(packageRoot, 'test/histories');
const recordings = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.json.gz'))
  .sort()
  .map((file) => {
    const history = historyFromJSON(JSON.parse(gunzipSync(readFileSync(join(folder, file))).toString()));
    const started = history.events![0].workflowExecutionStartedEventAttributes!;
    return { file, history, workflowId: started.workflowId!, type: started.workflowType!.name! };
  });

/** Each recording that does not replay, with the reason. */
async function failuresOf(code: string) {
  const failures = [];
  let replayed = 0;
  for await (const { error } of Worker.runReplayHistories({ workflowBundle: { code }, sinks }, recordings)) {
    const { file } = recordings[replayed++];
    if (error) failures.push(`${file}: ${error.name}: ${error.message}`);
  }
  expect(replayed).toBe(recordings.length);
  return failures;
}

test('recorded histories of every kind of workflow replay against the current code', async () => {
  const own = ['definition', 'lease', 'key', 'rate', 'daemon', 'batch'].map((name) => `pawl:${name}`);
  const types = [...own, 'flow', 'once', 'leased', 'continued', 'agent', 'pipeline', 'raymond', 'session', 'mended'];
  expect(recordings.map(({ type }) => type)).toEqual(expect.arrayContaining(types));
  expect(await failuresOf(bundle)).toEqual([]);
});

test('a change to the commands of a workflow fails the replay', async () => {
  const changed = bundle.replace(/LONGEST_LOCAL_MS = [\d_]+/, 'LONGEST_LOCAL_MS = 0');
  expect(changed === bundle).toBe(false);
  expect(await failuresOf(changed)).toContainEqual(expect.stringMatching(/run-flow.*DeterminismViolationError/));
});

test('recordings name no path or host of the machine that made them', () => {
  const text = textsIn(recordings.map(({ history }) => history)).join('\n');
  const hosts = text.match(/(?<=(?:^|[\s"])\d+@)[a-z][\w.]*/gi);
  const roots = text.match(/(?<=[\s"(]|file:\/\/)\/[\w.-]+(?=\/)/g);
  expect([...new Set(hosts)]).toEqual(['host']);
  expect(roots?.filter((root) => root !== '/demo' && root !== '/pawl')).toEqual([]);
});
