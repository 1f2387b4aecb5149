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
