import { existsSync } from 'node:fs';
import { run, say } from './checkout.js';

const PACKAGES = `wordpress wordpress-theme-twentytwentythree dokuwiki mariadb-server
  php-cli php-mysql php-gd php-xml php-mbstring`.split(/\s+/);
const FILES = [
  '/usr/share/wordpress/wp-load.php',
  '/usr/share/dokuwiki/doku.php',
  '/usr/sbin/mariadbd',
  '/usr/bin/php',
];

/** Whether Debian's WordPress and DokuWiki are there. Only CI installs them, since they bring a database server. */
export const provideSites = (env) => provideFromDebian('WordPress and DokuWiki', PACKAGES, FILES, env);

/** An X server without a screen, for the test in a real window. */
export const provideXvfb = (env) => provideFromDebian('Xvfb', ['xvfb'], ['/usr/bin/Xvfb'], env);

function provideFromDebian(what, packages, files, { CI }) {
  if (files.every((file) => existsSync(file))) return true;
  if (!CI) {
    say(
      `The tests on ${what} are skipped. On Debian, \`apt-get install ${packages.join(' ')}\` brings what they need.`,
    );
    return false;
  }
  say(`Installing Debian's ${what}.`);
  run('apt-get', ['update', '-qq']);
  run('apt-get', ['install', '-qq', '--yes', '--no-install-recommends', ...packages], {
    DEBIAN_FRONTEND: 'noninteractive',
  });
  return true;
}
