import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import mime from 'mime';
import { freePort } from './chrome.ts';
import { eventually } from './eventually.ts';
import { NOTES_API } from './notes-api.ts';
import { npmPackage } from './npm-package.ts';

/** The newest versions that run on Node 20. */
export const NEWEST = { tiddlywiki: '5.4.1', 'node-red': '4.1.18', 'swagger-ui-dist': '5.36.0' };

export type TiddlyWiki = Awaited<ReturnType<typeof startTiddlyWiki>>;
export type NodeRed = Awaited<ReturnType<typeof startNodeRed>>;

/** An empty TiddlyWiki, served by its own `--listen`, which came with 5.1.18. */
export async function startTiddlyWiki(version = NEWEST.tiddlywiki) {
  const program = join(await npmPackage('tiddlywiki', version), 'tiddlywiki.js');
  const { read, ...app } = await startApp('/status', (folder, port) => {
    const wiki = {
      plugins: ['tiddlywiki/tiddlyweb', 'tiddlywiki/filesystem'],
      themes: ['tiddlywiki/vanilla', 'tiddlywiki/snowwhite'],
    };
    writeFileSync(join(folder, 'tiddlywiki.info'), JSON.stringify(wiki));
    return [program, folder, '--listen', 'host=127.0.0.1', `port=${port}`];
  });
  return {
    ...app,
    /** What the server holds, by title, without system tiddlers and drafts. A page saves about a second late. */
    async tiddlers(): Promise<{ title: string; text?: string; tags?: string }[]> {
      const all = await read('/recipes/default/tiddlers.json');
      const saved = all.filter((tiddler: any) => !tiddler.title.startsWith('$:/') && !tiddler['draft.of']);
      return Promise.all(saved.map(({ title }: any) => read(`/recipes/default/tiddlers/${encodeURIComponent(title)}`)));
    },
  };
}

/** A Node-RED with no flows, which asks nothing of nodered.org and shows no tour. */
export async function startNodeRed(version = NEWEST['node-red']) {
  const program = join(await npmPackage('node-red', version), 'red.js');
  const { read, ...app } = await startApp('/flows', (folder, port) => {
    const settings = {
      uiHost: '127.0.0.1',
      uiPort: port,
      flowFile: 'flows.json',
      credentialSecret: false,
      telemetry: { enabled: false, updateNotification: false },
      editorTheme: { tours: false, palette: { catalogues: [] }, projects: { enabled: false } },
    };
    const file = join(folder, 'settings.js');
    writeFileSync(file, `module.exports = ${JSON.stringify(settings)};`);
    return [program, '--userDir', folder, '--settings', file];
  });
  return {
    ...app,
    /** The deployed nodes. A flow's own node has the type `tab`, and its name is its `label`. */
    flows: (): Promise<{ id: string; type: string; label?: string; name?: string; info?: string }[]> => read('/flows'),
  };
}

/** Swagger UI 3 or later, which shows `NOTES_API` and sends it to no validator. */
export async function startSwaggerUi(version = NEWEST['swagger-ui-dist']) {
  const folder = await npmPackage('swagger-ui-dist', version);
  const own: Record<string, string> = { 'index.html': SWAGGER_PAGE, 'openapi.json': JSON.stringify(NOTES_API) };
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url!, 'http://127.0.0.1');
    if (pathname.startsWith('/api/')) return response.setHeader('content-type', 'application/json').end('[]');
    const name = basename(pathname) || 'index.html';
    const body = own[name] ?? (await readFile(join(folder, name)).catch(() => undefined));
    response.writeHead(body ? 200 : 404, { 'content-type': mime.getType(name) ?? 'text/plain' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

/** The package's own index.html shows an API on swagger.io. */
const SWAGGER_PAGE = `<!doctype html>
<meta charset="utf-8">
<title>Swagger UI</title>
<link rel="stylesheet" href="swagger-ui.css">
<div id="swagger-ui"></div>
<script src="swagger-ui-bundle.js"></script>
<script src="swagger-ui-standalone-preset.js"></script>
<script>
  SwaggerUIBundle({
    url: '/openapi.json',
    dom_id: '#swagger-ui',
    validatorUrl: null,
    filter: true,
    presets: [SwaggerUIBundle.presets.apis, SwaggerUIStandalonePreset],
    plugins: [SwaggerUIBundle.plugins.DownloadUrl],
    layout: 'StandaloneLayout',
  });
</script>`;

/** Runs Node with the arguments that `prepare` gives for an empty folder, until `readyPath` answers. */
async function startApp(readyPath: string, prepare: (folder: string, port: number) => string[]) {
  const folder = mkdtempSync(join(process.env.PAWL_TEST_TMP ?? tmpdir(), 'npm-app-'));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = { PATH: process.env.PATH, HOME: folder, NO_UPDATE_NOTIFIER: '1' };
  const server = spawn(process.execPath, prepare(folder, port), { cwd: folder, env, stdio: 'ignore' });
  const exited = once(server, 'exit');

  async function read(path: string): Promise<any> {
    const reply = await fetch(url + path);
    if (!reply.ok) throw new Error(`${path} was answered with ${reply.status}: ${await reply.text()}`);
    return reply.json();
  }
  async function close() {
    server.kill('SIGKILL');
    await exited;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  try {
    await eventually(() => read(readyPath));
  } catch (error) {
    await close();
    throw error;
  }
  return { url, port, read, close };
}
