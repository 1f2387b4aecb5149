/** Without a UTF-8 locale, as under cron or systemd, Chrome on Linux cannot open a file with an accent in its path. */
export function chromeEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const locale = env.LC_ALL || env.LC_CTYPE || env.LANG || 'C';
  return process.platform === 'linux' && /^(C|POSIX)$/.test(locale) ? { ...env, LC_ALL: 'C.UTF-8' } : env;
}
