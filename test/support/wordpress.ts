import { execFile } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from './chrome.ts';
import { eventually } from './eventually.ts';
import { startFront } from './front.ts';
import { ADMIN, SYSTEM_ENV, servePhp, siteFolder, startServer } from './php.ts';

const run = (program: string, args: string[], cwd?: string) =>
  promisify(execFile)(program, args, { env: SYSTEM_ENV, cwd });

/** Keeps WordPress and its pages from asking any other host for anything. */
const OFFLINE = `<?php
add_filter('pre_http_request', fn() => new WP_Error('offline', 'offline'));
add_filter('pre_wp_mail', '__return_true');
add_filter('pre_option_show_avatars', '__return_zero');
add_filter('pre_get_avatar_data', fn($avatar) => ['url' => 'data:,'] + $avatar);
add_filter('should_load_remote_block_patterns', '__return_false');
add_filter('admin_email_check_interval', '__return_zero');
foreach (['core', 'plugins', 'themes'] as $part) {
  remove_action('admin_init', "_maybe_update_$part");
  add_filter("pre_site_transient_update_$part", fn() => (object) ['last_checked' => time(), 'updates' => [], 'response' => [], 'version_checked' => $GLOBALS['wp_version']]);
}
remove_action('wp_head', 'print_emoji_detection_script', 7);
remove_action('wp_head', 'wp_resource_hints', 2);
add_action('admin_init', fn() => remove_action('admin_print_scripts', 'print_emoji_detection_script'));
add_action('wp_dashboard_setup', fn() => remove_meta_box('dashboard_primary', 'dashboard', 'side'));
`;

const INSTALL = `define('WP_INSTALLING', true); $_SERVER['HTTP_HOST'] = '127.0.0.1';
require 'wp-load.php'; require 'wp-admin/includes/upgrade.php';
wp_install('Test blog', '${ADMIN.user}', 'admin@example.invalid', false, '', '${ADMIN.password}');
update_option('permalink_structure', ''); update_option('ping_sites', ''); update_option('default_pingback_flag', 0);`;

export type WordPress = Awaited<ReturnType<typeof startWordPress>>;

/** Debian's WordPress on loopback, with a MariaDB of its own, behind a `front` that can lose its answers. */
export async function startWordPress() {
  const folder = siteFolder('wp');
  const [www, socket, port] = [join(folder, 'www'), join(folder, 'db.sock'), await freePort()];
  const front = await startFront(port);
  const database = [
    '--no-defaults',
    `--datadir=${folder}/db`,
    `--user=${userInfo().username}`,
    '--innodb-log-file-size=4M',
  ];
  const sql = async (query: string) =>
    (await run('mariadb', ['--no-defaults', '-S', socket, '-Nr', '--default-character-set=utf8mb4', '-e', query]))
      .stdout;
  const stops: (() => Promise<unknown>)[] = [front.close];
  async function close() {
    await Promise.all(stops.map((stop) => stop()));
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  try {
    await Promise.all([
      run('mariadb-install-db', [...database, '--skip-test-db']),
      run('cp', ['-rL', '/usr/share/wordpress', www]),
    ]);
    stops.push(
      startServer('mariadbd', [...database, `--socket=${socket}`, '--skip-networking', '--skip-grant-tables']),
    );
    await eventually(async () => (await sql('create database wp character set utf8mb4')) === '', { intervalMs: 200 });
    const settings = {
      ...{ DB_NAME: 'wp', DB_USER: 'wp', DB_PASSWORD: '', DB_HOST: `localhost:${socket}`, DB_CHARSET: 'utf8mb4' },
      ...{ WP_HOME: front.url, WP_SITEURL: front.url, WP_ENVIRONMENT_TYPE: 'local' },
      ...{ WP_HTTP_BLOCK_EXTERNAL: true, DISABLE_WP_CRON: true, AUTOMATIC_UPDATER_DISABLED: true },
    };
    const defines = Object.entries(settings).map(([name, value]) => `define('${name}', ${JSON.stringify(value)});`);
    const start = `$table_prefix = 'wp_'; defined('ABSPATH') || define('ABSPATH', __DIR__ . '/'); require_once ABSPATH . 'wp-settings.php';`;
    writeFileSync(join(www, 'wp-config.php'), ['<?php', ...defines, start].join('\n'));
    mkdirSync(join(www, 'wp-content/mu-plugins'), { recursive: true });
    writeFileSync(join(www, 'wp-content/mu-plugins/offline.php'), OFFLINE);
    await run('php', ['-r', INSTALL], www);
    stops.push(await servePhp(www, port, '/wp-login.php'));
  } catch (error) {
    await close();
    throw error;
  }

  return {
    ...ADMIN,
    url: front.url,
    front,
    async closeWelcomeGuide() {
      const preferences = `['core/edit-post' => ['welcomeGuide' => false], '_modified' => date('c')]`;
      await run(
        'php',
        ['-r', `require 'wp-load.php'; update_user_meta(1, 'wp_persisted_preferences', ${preferences});`],
        www,
      );
    },
    /** What its database holds, oldest first, without the sample post. */
    async posts({ type = 'post', status = 'publish' } = {}): Promise<{ id: number; title: string; content: string }[]> {
      const where = `post_type = '${type}' and post_status = '${status}' and ID > 1`;
      const rows = await sql(
        `select json_object('id', ID, 'title', post_title, 'content', post_content) from wp.wp_posts where ${where} order by ID`,
      );
      return rows
        .split('\n')
        .filter(Boolean)
        .map((row) => JSON.parse(row));
    },
    /** Makes one for the REST API. */
    async applicationPassword(): Promise<string> {
      const make = `echo WP_Application_Passwords::create_new_application_password(1, ['name' => 'pawl'])[0];`;
      return (await run('php', ['-r', `$_SERVER['HTTP_HOST'] = '127.0.0.1'; require 'wp-load.php'; ${make}`], www))
        .stdout;
    },
    close,
  };
}
