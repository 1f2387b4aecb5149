import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { historyFromJSON } from '@temporalio/common/lib/proto-utils';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { packageRoot } from '../src/project/folder/build.ts';
import * as workflows from '../src/workflows/index.ts';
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
async function failuresOf(code: string, chosen = recordings) {
  const failures = [];
  let replayed = 0;
  for await (const { error } of Worker.runReplayHistories({ workflowBundle: { code }, sinks }, chosen)) {
    const { file } = chosen[replayed++];
    if (error) failures.push(`${file}: ${error.name}: ${error.message}`);
  }
  expect(replayed).toBe(chosen.length);
  return failures;
}

test('recorded histories of every kind of workflow replay against the current code', async () => {
  // The default export stands for every run, whose type is its definition's id.
  const own = Object.keys(workflows).filter((name) => name !== 'default');
  const runs = `flow once leased continued agent pipeline raymond session mended
    sifted skipped checked proved doubted browsed hooked watched timed`.split(/\s+/);
  const recorded = new Set(recordings.map(({ type }) => type));
  expect([...own, ...runs].filter((type) => !recorded.has(type))).toEqual([]);
  expect(await failuresOf(bundle)).toEqual([]);
});

test('a change to the commands of a workflow fails the replay', async () => {
  const changed = bundle.replace(/LONGEST_LOCAL_MS = [\d_]+/, 'LONGEST_LOCAL_MS = 0');
  expect(changed === bundle).toBe(false);
  const flow = recordings.filter(({ file }) => file === '0.1.0/run-flow.json.gz');
  expect(await failuresOf(changed, flow)).toEqual([expect.stringContaining('DeterminismViolationError')]);
});

test('recordings name no path or host of the machine that made them', () => {
  const text = textsIn(recordings.map(({ history }) => history)).join('\n');
  const hosts = text.match(/(?<=(?:^|[\s"])\d+@)[a-z][\w.]*/gi);
  const roots = text.match(/(?<=[\s"(]|file:\/\/)\/[\w.-]+(?=\/)/g);
  expect([...new Set(hosts)]).toEqual(['host']);
  expect(roots?.filter((root) => root !== '/demo' && root !== '/pawl')).toEqual([]);
});

test('the intents in recordings since 0.2.0 name no host', () => {
  const later = recordings.filter(({ file }) => !file.startsWith('0.1.'));
  const text = textsIn(later.map(({ history }) => history)).join('\n');
  const hosts = text.match(/(?<=")[\w.-]+(?=\/\d+\/[\da-f]{8}-)/g);
  expect([...new Set(hosts)]).toEqual(['host']);
});
