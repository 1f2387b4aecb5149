import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ConsoleClient } from '../src/client/console/console-client.ts';
import { serveConsole } from '../src/web/server.ts';
import { startConsole } from './support/console.ts';
import { TestProject } from './support/project.ts';
import { parseJson } from './support/site.ts';

// Nothing here runs a workflow, so no Temporal server is started.
const project = new TestProject();
let ui: Awaited<ReturnType<typeof startConsole>>;
let token: string;

beforeAll(async () => {
  ui = await startConsole(project, 0, 'serve');
  token = new URL(ui.url).search;
});
afterAll(() => project.close());

/** Unlike `fetch`, it sends the Host header that it is given. */
function send(path: string, headers: Record<string, string> = {}, body?: string) {
  return new Promise<{ status?: number; headers: any; text: string; json: any }>((resolve, reject) => {
    const options = { host: '127.0.0.1', port: ui.port, path, headers, method: body === undefined ? 'GET' : 'POST' };
    request(options, async (response) => {
      const content = await text(response);
      resolve({ status: response.statusCode, headers: response.headers, text: content, json: parseJson(content) });
    })
      .on('error', reject)
      .end(body);
  });
}

const api = (name: string, input: object, headers = {}) => send(`/api/${name}${token}`, headers, JSON.stringify(input));
const open = async (file: string) => (await api('readFile', { file })).json;

describe('who is answered', () => {
  test('it listens on loopback, and says so when its port is taken', async () => {
    expect(ui.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/);
    expect(await project.pawl(['ui', '-p', String(ui.port)])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('in use'),
    });
  });

  test('the API and screenshots need the token, which only its owner can read', async () => {
    for (const wrong of ['', '?token=', `${token}x`, token.slice(0, -1)]) {
      for (const path of ['/assets/index.html', '/screenshot', '/attachment'])
        expect((await send(path + wrong)).status).toBe(401);
      // Without a token in its address, the page takes the key that the browser has stored.
      expect((await send(`/${wrong}`)).status).toBe(wrong === '' ? 200 : 401);
      expect((await send(`/api/createFile${wrong}`, {}, '{"id":"a","format":"yaml"}')).status).toBe(401);
    }
    expect(existsSync(project.path('definitions/a.yaml'))).toBe(false);
    expect((await send(`/${token}`)).status).toBe(200);
    expect(statSync(project.path('.pawl/console-token')).mode & 0o777).toBe(0o600);
  });

  test("the address on a browser's command line does not hold the token, and works once", async () => {
    const { launchUrl, close } = await serveConsole(new ConsoleClient(project), 0);
    const follow = (url: string) => fetch(url, { redirect: 'manual' });
    expect(launchUrl).not.toContain(token);
    expect((await follow(`${launchUrl}x`)).status).toBe(401);
    expect((await follow(launchUrl)).headers.get('location')).toBe(`/${token}`);
    expect((await follow(launchUrl)).status).toBe(401);
    await close();
  });

  test('another Host or Origin is refused, even with the token', async () => {
    const own = `127.0.0.1:${ui.port}`;
    for (const headers of [
      { host: `other.example:${ui.port}` },
      { host: `localhost.other.example:${ui.port}` },
      { origin: 'https://other.example' },
      { origin: `http://127.0.0.1:${ui.port + 1}` },
      { origin: 'null' },
    ]) {
      expect((await api('createFile', { id: 'a', format: 'yaml' }, headers)).status).toBe(403);
    }
    expect(existsSync(project.path('definitions/a.yaml'))).toBe(false);
    expect((await api('files', {}, { origin: `http://${own}` })).status).toBe(200);
    expect((await api('files', {}, { host: `localhost:${ui.port}` })).status).toBe(200);
  });

  test('the page may load only its own files, and cannot be framed', async () => {
    const policy = (await send(`/${token}`)).headers['content-security-policy'];
    expect(policy).toMatch(/default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
    for (const path of ['/assets/../../../package.json', '/assets/..%2Fserver.js', '/api/constructor']) {
      expect((await send(path + token)).status).toBe(404);
    }
  });

  test('a malformed request gets an error, and the next one an answer', async () => {
    expect(await send(`/api/files${token}`, {}, '{')).toMatchObject({ status: 400, json: { code: 'usage' } });
    expect((await api('readFile', { file: 3 })).json.message).toContain('file');
    expect((await api('overview', {})).json).toMatchObject({ project: 'my projét' });
  });
});

describe('what is written', () => {
  test('only definition files inside the project, whatever links lead elsewhere', async () => {
    const outside = join(project.home, 'outside');
    mkdirSync(outside);
    writeFileSync(join(outside, 'a.json'), '{}');
    const inside = ['.env', 'package.json', 'config/a.json', 'workflows/state.json', 'workflows/executors/a.json'];
    inside.push('definitions/a.sh', 'definitions/package.json', 'definitions/.git/a.json', '.pawl/a.Flow.json');
    for (const file of inside) project.write(file, '{}');
    symlinkSync(outside, project.path('definitions/linked'));
    symlinkSync(project.path('config/a.json'), project.path('definitions/config.json'));
    symlinkSync(outside, project.path('Flow'));
    project.write('definitions/same.json', '{}');
    const { version } = await open('definitions/same.json');

    const links = ['definitions/linked/a.json', 'definitions/config.json', 'definitions/../config/a.json'];
    for (const file of [...inside, ...links, '../home/outside/a.json', join(outside, 'a.json')]) {
      const refusal = { code: 'refused', message: expect.stringContaining('not a definition file inside') };
      expect((await api('saveFile', { file, text: 'changed', version })).json, file).toEqual(refusal);
      expect((await api('deleteFile', { file, version })).json, file).toEqual(refusal);
      expect(readFileSync(project.path(file), 'utf8')).toBe('{}');
    }
    expect((await api('saveFlowAs', { name: 'new', text: '{}' })).json.code).toBe('refused');
    expect((await api('saveFlowAs', { name: '../up', text: '{}' })).json.code).toBe('usage');
    expect((await api('createFile', { id: 'linked/b', format: 'json' })).json.code).toBe('refused');
    expect(readdirSync(outside)).toEqual(['a.json']);
    expect((await open('.env')).code).toBe('not-found');
  });

  test('a save replaces the file whole, keeps its line endings, and never overwrites a change on disk', async () => {
    const file = 'definitions/notes.yaml';
    const { ino } = statSync(project.write(file, '# Mine\r\nsteps: []\r\n'));
    const opened = await open(file);
    const saved = (await api('saveFile', { ...opened, text: `${opened.text}name: A\n` })).json;
    expect(project.read(file)).toBe('# Mine\r\nsteps: []\r\nname: A\r\n');
    expect(statSync(project.path(file)).ino).not.toBe(ino);

    project.write(file, 'steps: [] # Theirs');
    for (const name of ['saveFile', 'deleteFile']) {
      expect((await api(name, saved)).json.message).toContain('changed on disk');
    }
    expect(project.read(file)).toBe('steps: [] # Theirs');
  });

  test('renaming and deleting a Flow leave no file behind, and take no name that is in use', async () => {
    const flow = JSON.stringify({ components: [{ type: 'dialog', prompt: 'Hi' }] });
    for (const name of ['old', 'other']) project.write(`definitions/flows/${name}.Flow.json`, flow);
    const from = await open('definitions/flows/old.Flow.json');
    expect((await api('saveFlowAs', { name: 'other', text: flow, from })).json.message).toContain('already');
    const renamed = (await api('saveFlowAs', { name: 'new', text: flow, from })).json;
    expect(readdirSync(project.path('definitions/flows'))).toEqual(['new.Flow.json', 'other.Flow.json']);
    await api('deleteFile', renamed);
    expect(readdirSync(project.path('definitions/flows'))).toEqual(['other.Flow.json']);
  });
});
