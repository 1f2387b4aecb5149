import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { eventually } from './support/eventually.ts';
import { calling, serveModel } from './support/model.ts';
import { TestProject } from './support/project.ts';
import { startRun } from './support/runs.ts';
import { startSite } from './support/site.ts';

const project = new TestProject();
const site = await startSite({ '/*': {} });
const model = await serveModel(({ body }) =>
  body.tools && body.messages.at(-1).role !== 'tool' ? calling(['list', { path: '.' }]) : 'Done.',
);
afterAll(async () => {
  model.close();
  await Promise.all([project.close(), site.close()]);
});

const shellOf = (name: string) => ({
  TOKEN: `token-of-${name}`,
  WHO: `account-of-${name}`,
  OPENAI_API_KEY: `key-of-${name}`,
  TERM: `term-of-${name}`,
  SHLVL: String(name.length),
  TERM_SESSION_ID: name,
  PAGER: `pager-of-${name}`,
});
const alice = { env: shellOf('alice') };
const bob = { env: shellOf('bob') };

const send = (id: string, token = '${TOKEN}') => ({ http: { url: `${site.url}/${id}`, query: { token } } });
const sent = (id: string) => site.received(`/${id}`).map(({ query }) => query.token);
const fetchWith = (id: string, token: string) => `await fetch('${site.url}/${id}?token=' + ${token});`;
const gate = { wait: { signal: 'go' } };
const inbox = async (shell = bob): Promise<any[]> => (await project.pawl(['inbox'], shell)).json;
const untilWaiting = (count: number) =>
  eventually(async () => {
    const items = (await inbox()).filter(({ kind }) => kind === 'environment');
    return items.length === count && items;
  });

/** Reaches Temporal alone, and so shows the supervisor no shell. */
const temporal = async () => (await project.connect()).client;
const letGo = async (runId: string) => (await temporal()).workflow.getHandle(runId).signal('go');
const outcomeOf = async (runId: string) => (await temporal()).workflow.getHandle(runId).result();

function writeDotEnv(more = '') {
  project.write('.env', `OPENAI_BASE_URL=${model.url}\nOPENAI_MODEL=test-model\nLASTING=from-the-file\n${more}`);
}

describe("Alice starts runs; `down`; `status` from Bob's shell", () => {
  const steps = {
    referred: { ...send('referred'), once: true },
    script: { exec: ['node', 'scripts/send.mjs'] },
    asked: { llm: { prompt: 'Hello.' } },
    agent: { agent: { prompt: 'Look around.', tools: ['list'] } },
    lasting: send('lasting', '${LASTING} ${TERM}'),
    unset: send('unset', '${ONLY_BOB:-none}'),
    harmless: { exec: ['node', '-e', fetchWith('harmless', 'process.env.TOKEN')] },
  };
  const runs: Record<string, string> = {};
  let items: any[];

  beforeAll(async () => {
    writeDotEnv();
    project.write('scripts/send.mjs', `import { who } from './who.mjs';\n${fetchWith('script', 'who')}`);
    project.write('scripts/who.mjs', 'export const who = process.env.WHO;');
    const { TOKEN, OPENAI_API_KEY, ...noSecrets } = alice.env;
    for (const [id, step] of Object.entries(steps)) {
      project.define({ id, steps: [id === 'referred' ? { approve: { text: 'Send?' } } : gate, step] });
      runs[id] = await startRun(project, [id], id === 'harmless' ? { env: noSecrets } : alice);
    }
    const approval = await eventually(async () => (await inbox(alice))[0] ?? false);
    await project.pawl(['down']);
    await project.pawl(['status'], { env: { ...bob.env, ONLY_BOB: 'bob' } });
    await project.pawl(['approve', approval.id], bob);
    for (const id of Object.keys(steps).slice(1)) await letGo(runs[id]!);
  }, 180_000);

  test("a step that lacks nothing goes on, and has none of Bob's variables", async () => {
    for (const id of ['lasting', 'unset', 'harmless']) await outcomeOf(runs[id]!);
    expect([sent('lasting'), sent('unset'), sent('harmless')]).toEqual([
      ['from-the-file term-of-alice'],
      ['none'],
      ['undefined'],
    ]);
  });

  test('a `${NAME}`, a script, `llm` and an agent wait, and say for what', async () => {
    items = await untilWaiting(4);
    expect([sent('referred'), sent('script'), model.requests]).toEqual([[], [], []]);
    expect(Object.fromEntries(items.map(({ workflow, variables }) => [workflow, variables]))).toEqual({
      referred: ['TOKEN'],
      script: ['OPENAI_API_KEY', 'TOKEN', 'WHO'],
      asked: ['OPENAI_API_KEY'],
      agent: ['OPENAI_API_KEY'],
    });
  });

  test("the printed command is refused in Bob's shell, and sends as Alice from hers", async () => {
    const [, ...args] = items.find(({ workflow }) => workflow === 'referred').command.split(' ');
    const refused = await project.pawl(args, bob);
    expect(refused.code).not.toBe(0);
    expect(refused.stderr).toContain('TOKEN has another value');
    expect(refused.stdout + refused.stderr).not.toContain('token-of-');
    expect((await project.pawl(args)).stderr).toContain('TOKEN is not set');

    expect((await project.pawl(args, { env: { TOKEN: alice.env.TOKEN } })).code).toBe(0);
    expect(await outcomeOf(runs.referred!)).toMatchObject({ status: 'success' });
    expect(sent('referred')).toEqual(['token-of-alice']);
  });

  test("`up` from Alice's shell lets the others go on", async () => {
    await project.pawl(['up'], alice);
    for (const id of ['script', 'asked', 'agent']) await outcomeOf(runs[id]!);
    expect(sent('script')).toEqual(['account-of-alice']);
    expect(model.requests.map(({ headers }) => headers.authorization)).toEqual(Array(3).fill('Bearer key-of-alice'));
  });

  test('no value is on the disk', () => {
    const files = readdirSync(project.stateDir, { recursive: true, withFileTypes: true }).filter((one) => one.isFile());
    const telling = files.filter(({ parentPath, name }) =>
      /(token|account|key|pager)-of-/.test(readFileSync(join(parentPath, name), 'latin1')),
    );
    expect(telling).toEqual([]);
  });
});

test("after the supervisor is killed, a daemon's cycle and a batch's next run wait for their own shells", async () => {
  const carol = { env: shellOf('carol') };
  project.define({ id: 'cycle', steps: [gate, send('cycle')] });
  project.define({ id: 'first', platform: 'x', steps: [gate] });
  project.define({ id: 'queued', platform: 'x', steps: [send('queued')] });
  project.write('config/browser-targets.json', { version: 1, targets: { x: { cdpPort: 9 } } });
  const starters = [
    project.spawn(['daemon', '--id', 'cycle', '--interval', '0.001'], alice),
    project.spawn(['orchestrate', '--ids', 'first,queued'], carol),
  ];
  const openRun = (id: string, other?: string) =>
    eventually(async () => {
      const { running } = (await project.pawl(['status', id], bob)).json;
      return running.map(({ runId }) => runId).find((runId) => runId !== other) ?? false;
    });
  const [cycle, first] = [await openRun('cycle'), await openRun('first')];
  for (const { child } of starters) child.kill('SIGKILL');
  await Promise.all(starters.map(({ done }) => done));
  await project.kill('supervisor', 'worker', 'server');

  await project.pawl(['signal', first, 'go'], bob);
  await letGo(cycle);
  const items = await untilWaiting(2);
  expect([sent('cycle'), sent('queued')]).toEqual([[], []]);
  for (const { id, workflow } of items) await project.pawl(['supply', id], workflow === 'cycle' ? alice : carol);
  await letGo(await openRun('cycle', cycle));
  await Promise.all([site.arrived('/cycle', 2), site.arrived('/queued')]);
  expect([sent('cycle'), sent('queued')]).toEqual([['token-of-alice', 'token-of-alice'], ['token-of-carol']]);
  await project.pawl(['stop', 'cycle']);
});

describe('a run that has no shell', () => {
  const script = { exec: ['node', '-e', fetchWith('slot', 'process.env.WHO')] };
  async function fire(): Promise<unknown[]> {
    const before = sent('slot').length;
    // Temporal names a slot by its second, and starts none twice.
    await sleep(1000 - (Date.now() % 1000));
    await (await temporal()).schedule.getHandle('pawl:schedule/slot').trigger('ALLOW_ALL');
    await site.arrived('/slot', before + 2);
    return sent('slot').slice(before);
  }

  test('takes `.env`, and nothing from the command that happened to start the supervisor', async () => {
    writeDotEnv('TOKEN=token-of-the-file');
    project.define({
      id: 'slot',
      concurrency: 5,
      schedule: '0 0 1 1 *',
      steps: [send('slot', '${TOKEN:-none}'), script],
    });
    await project.pawl(['schedule', 'apply']);
    await project.pawl(['down']);
    await project.pawl(['status'], bob);
    expect(await fire()).toEqual(['token-of-the-file', 'undefined']);
    writeDotEnv();
    expect(await fire()).toEqual(['none', 'undefined']);
  });

  test('borrows from the first `up` what `.env` lacks, and is told when `.env` wins', async () => {
    writeDotEnv('TOKEN=token-of-the-file');
    expect((await project.pawl(['up'], alice)).stderr).toContain('take TOKEN from .env');
    await project.pawl(['up'], bob);
    expect(await fire()).toEqual(['token-of-the-file', 'account-of-alice']);
  });

  test('keeps to what it borrowed, while a run whose folder is gone does not move to the project', async () => {
    project.define({ id: 'borrower', steps: [gate, send('borrower', '${WHO}')] });
    project.define({ id: 'homeless', steps: [gate, { exec: ['touch', 'litter'] }] });
    project.write('scratch/file', '');
    const homeless = await startRun(project, ['homeless'], { cwd: 'scratch' });
    const run = await (await temporal()).workflow.start('borrower', { workflowId: 'borrower/1', taskQueue: 'pawl' });
    await run.executeUpdate('admission');
    await project.pawl(['down']);
    rmSync(project.path('scratch'), { recursive: true });
    await project.pawl(['up'], bob);
    await Promise.all([letGo('borrower/1'), letGo(homeless)]);

    expect(await untilWaiting(1)).toMatchObject([{ workflow: 'borrower', variables: ['WHO'] }]);
    expect(sent('borrower')).toEqual([]);
    await expect(outcomeOf(homeless)).rejects.toThrow();
    expect(readdirSync(project.root)).not.toContain('litter');
  });
});
