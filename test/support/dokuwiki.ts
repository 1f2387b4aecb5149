import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from './chrome.ts';
import { startFront } from './front.ts';
import { ADMIN, SYSTEM_ENV, servePhp, siteFolder } from './php.ts';

const run = (program: string, args: string[]) => promisify(execFile)(program, args, { env: SYSTEM_ENV });

const SHIPPED_SETTINGS =
  `acronyms.conf dokuwiki.php entities.conf interwiki.conf license.php manifest.json mediameta.php
  mime.conf plugins.php plugins.required.php scheme.conf smileys.conf wordblock.conf`.split(/\s+/);
const DATA_FOLDERS = 'attic cache index locks log media media_attic media_meta meta pages tmp'.split(' ');

export type DokuWiki = Awaited<ReturnType<typeof startDokuWiki>>;

/** Debian's DokuWiki on loopback, behind a `front` that can lose its answers. Anyone reads, and users edit. */
export async function startDokuWiki() {
  const folder = siteFolder('doku');
  const [www, data, port] = [join(folder, 'www'), join(folder, 'data'), await freePort()];
  await run('cp', ['-rL', '/usr/share/dokuwiki', www]);
  // It points at Debian's own folders.
  rmSync(join(www, 'inc/preload.php'));
  for (const path of [join(www, 'conf'), ...DATA_FOLDERS.map((name) => join(data, name))])
    mkdirSync(path, { recursive: true });
  await run('cp', ['-L', ...SHIPPED_SETTINGS.map((name) => `/etc/dokuwiki/${name}`), join(www, 'conf')]);
  const hash = (await run('php', ['-r', `echo password_hash('${ADMIN.password}', PASSWORD_BCRYPT, ['cost' => 4]);`]))
    .stdout;
  const settings = {
    title: 'Test wiki',
    savedir: data,
    useacl: 1,
    superuser: '@admin',
    updatecheck: 0,
    dnslookups: 0,
    license: '',
  };
  const lines = Object.entries(settings).map(([name, value]) => `$conf['${name}'] = ${JSON.stringify(value)};`);
  writeFileSync(join(www, 'conf/local.php'), ['<?php', ...lines].join('\n'));
  writeFileSync(join(www, 'conf/acl.auth.php'), '*\t@ALL\t1\n*\t@user\t8\n');
  writeFileSync(join(www, 'conf/users.auth.php'), `${ADMIN.user}:${hash}:Admin:admin@example.invalid:admin,user\n`);
  const stop = await servePhp(www, port, '/doku.php?do=login');
  const front = await startFront(port);

  return {
    ...ADMIN,
    url: front.url,
    front,
    /** The text in a page's file, or '' if it has none. */
    page(id: string): string {
      const file = join(data, 'pages', `${id}.txt`);
      return existsSync(file) ? readFileSync(file, 'utf8') : '';
    },
    pageIds: () => readdirSync(join(data, 'pages')).map((name) => name.replace(/\.txt$/, '')),
    async close() {
      await Promise.all([stop(), front.close()]);
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
