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
export function provideSites({ CI }) {
  const isThere = () => FILES.every((file) => existsSync(file));
  if (isThere()) return true;
  if (!CI) {
    say(
      `The tests on WordPress and DokuWiki are skipped. On Debian, \`apt-get install ${PACKAGES.join(' ')}\` brings them.`,
    );
    return false;
  }
  say("Installing Debian's WordPress and DokuWiki.");
  run('apt-get', ['update', '-qq']);
  run('apt-get', ['install', '-qq', '--yes', '--no-install-recommends', ...PACKAGES], {
    DEBIAN_FRONTEND: 'noninteractive',
  });
  return true;
}
