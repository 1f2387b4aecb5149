export const HEADLESS_FLAGS = [
  '--headless',
  '--window-size=1280,900',
  // Chrome draws parts of its own window as web pages, even unseen. They cost more than half the CPU of a start.
  '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI',
];
