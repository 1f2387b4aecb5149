/** One entry of `config/browser-targets.json`, with its defaults filled in. */
export interface BrowserTarget {
  platform: string;
  cdpPort: number;
  /** The browser's user data folder. It also names the lease. */
  profile: string;
  proxy: string | null;
  device: 'desktop' | 'ios' | 'android';
}
