// Records the project that test/state-folders.test.ts opens. Its database keeps the host's name, so give it a plain one:
//   unshare --map-root-user --uts sh -c 'hostname host && npx tsx test/state-folders/record.ts'
// It is named after the package's version. Once that is released its file stays as it is.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { setUpForTests } from '../../scripts/set-up.js';
import { Pawl } from '../../src/client/index.ts';
import { packageRoot } from '../../src/project/folder/build.ts';
import { eventually } from '../support/eventually.ts';
import { TestProject } from '../support/project.ts';
import { SECRET, send } from '../support/webhooks.ts';
import { layOutRaymond, RAYMOND_FOLDER } from './raymond.ts';

const { version } = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8'));
const file = join(packageRoot, `test/state-folders/${version}.tar.gz`);
if (existsSync(file)) {
  console.error(`${file} exists, and a recording is never replaced. If it is not yet released, delete it first.`);
  process.exit(1);
}
assert.equal(
  hostname(),
  'host',
  "The recording would keep this machine's name. Use the command at the top of this file.",
);

await setUpForTests();
// Only now can ntfy be found.
const leftovers = await import('./leftovers.ts');
// A run's seal notes pawl's settings, and these two would name this machine's paths.
const project = new TestProject({
  folder: 'project',
  ownProcesses: true,
  env: { PAWL_TEMPORAL_BIN: undefined, CHROME_BIN: undefined },
});
symlinkSync(process.env.PAWL_TEMPORAL_BIN!, join(project.bin, 'temporal'));
const pawl = new Pawl({ project: project.root });
const launch = { env: project.env, cwd: project.root };

try {
  project.define({
    id: 'post',
    steps: [
      {
        each: '{{ input }}',
        dedup: { store: 'posts', key: '{{ item }}' },
        steps: [
          { id: 'review', if: "{{ item == 'parked' }}", approve: { text: 'A draft' } },
          {
            id: 'send',
            shell: 'echo "$ITEM" | tee -a posted.txt',
            env: { ITEM: '{{ item }}' },
            once: { confirmed: "{{ item != 'unclear' }}", settle: '10ms' },
          },
        ],
      },
    ],
  });
  project.define({
    id: 'large',
    schedule: { cron: '0 9 * * 1', timezone: 'Europe/Paris' },
    steps: [{ return: "{{ previous == null ? range(10000).join(',') : size(previous.split(',')) }}" }],
  });
  project.write('Flow/tidy.Flow.json', {
    components: [0, 1].map((id) => ({ type: 'dialog', id, prompt: `Part ${id} of {#prompt#}` })),
  });
  project.define({
    id: 'keyless',
    steps: [{ shell: 'echo keyless >> kept.txt; sleep 9', timeout: '2s' }, { return: 'on' }],
  });
  project.write('.env', `HOOK_SECRET=${SECRET}\n`);
  project.define({
    id: 'hooked',
    on: { webhook: { secret: '${HOOK_SECRET}' } },
    concurrency: 1,
    steps: [{ wait: { signal: 'go' } }, { shell: 'echo "$TEXT" >> kept.txt', env: { TEXT: '{{ input.text }}' } }],
  });
  await project.up();

  assert.equal((await pawl.run('post', { ...launch, input: ['done', 'unclear'] })).reason, 'unknown-effect');
  assert.equal((await pawl.run('large', launch)).status, 'success');
  await pawl.schedules.apply(['large']);
  await pawl.schedules.pause('large');
  await pawl.start('post', { ...launch, input: ['parked'], key: 'parked' });
  const { session_id } = await pawl.flows.start('tidy', { input: 'the desk' });
  await pawl.flows.submit(session_id, { response: 'Done.' });
  assert.equal((await pawl.run('keyless', launch)).reason, 'unknown-effect');
  const [{ url = '' } = {}] = await pawl.schedules.apply(['hooked']);
  for (const key of ['open', 'queued']) {
    await send(url, key, { authorization: `Bearer ${SECRET}`, 'idempotency-key': key });
    await eventually(async () => (await pawl.status('hooked')).running.length === 1);
  }
  await eventually(async () => (await pawl.status('hooked')).queue?.length === 1);
  await pawl.start(layOutRaymond(), { ...launch, cwd: RAYMOND_FOLDER, key: 'asking' });
  await eventually(async () => (await pawl.inbox()).length === 3);
  await leftovers.leaveFinishedItems(project, pawl);
  await leftovers.leaveAppend(project, pawl);
  await leftovers.leaveProofInDoubt(project, pawl);
  await leftovers.leaveBrowserTargets(project, pawl);
  await leftovers.leaveOpenNotice(project, pawl);
  await pawl.close();
  await project.pawl(['down']);

  // `config/` and the notes on tabs name ports, on which anything may listen when the test runs.
  const passing = ['supervisor', 'server.json', 'hooks.json', 'logs', 'browser/*-*'].map((name) => `.pawl/${name}`);
  const leftOut = [...passing, 'config'].map((path) => `--exclude=./${path}`);
  const archive = execFileSync('tar', ['-c', '--numeric-owner', '--no-wildcards-match-slash', ...leftOut, '.'], {
    cwd: project.root,
    maxBuffer: 2 ** 28,
  });
  for (const path of [packageRoot, `${homedir()}/`, process.execPath, process.env.CHROME_BIN!]) {
    const at = archive.indexOf(path);
    assert.ok(at < 0, `The recording names ${path}, in: ${archive.toString('latin1', at - 200, at + 200)}`);
  }
  writeFileSync(file, gzipSync(archive, { level: 9 }));
} finally {
  await pawl.close();
  await project.close();
}
