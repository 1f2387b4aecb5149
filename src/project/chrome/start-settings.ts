const NEEDLESS_FEATURES = [
  // Chrome draws parts of its own window as web pages, even unseen. They cost more than half the CPU of a start.
  ...['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'WebUIOmniboxFullPopup'],
  ...['InitialWebUI', 'WebUIReloadButton', 'PreloadTopChromeWebUI'],
  // These make a navigation look smoother to a person, and make it dearer.
  ...['SpareRendererForSitePerProcess', 'PaintHolding'],
];

export const HEADLESS_FLAGS = [
  '--headless',
  '--window-size=1280,900',
  `--disable-features=${NEEDLESS_FEATURES.join()}`,
];

/** Without a UTF-8 locale, as under cron or systemd, Chrome on Linux cannot open a file with an accent in its path. */
export function chromeEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const locale = env.LC_ALL || env.LC_CTYPE || env.LANG || 'C';
  return process.platform === 'linux' && /^(C|POSIX)$/.test(locale) ? { ...env, LC_ALL: 'C.UTF-8' } : env;
}
