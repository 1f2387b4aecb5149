import type { AttachedTab } from './attach-tab.ts';
import type { BrowserTarget } from './browser-targets.ts';

const MODELS = { ios: 'iPhone 15', android: 'Pixel 7' } as const;

/** Gives this one tab a phone's screen, touch and user agent. */
export async function emulateDevice(tab: AttachedTab, device: BrowserTarget['device']): Promise<void> {
  if (device === 'desktop') return;
  const { devices } = await import('playwright-core');
  const { viewport, deviceScaleFactor, userAgent } = devices[MODELS[device]];
  await Promise.all([
    tab.call('Emulation.setDeviceMetricsOverride', { ...viewport, deviceScaleFactor, mobile: true }),
    tab.call('Emulation.setTouchEmulationEnabled', { enabled: true }),
    tab.call('Emulation.setUserAgentOverride', { userAgent }),
  ]);
}
