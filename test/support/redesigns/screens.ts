import type { Page } from 'playwright-core';
import { startNodeRed, startSwaggerUi, startTiddlyWiki } from '../npm-apps.ts';

/** An application, and the ways from its front page to its screens. They work in each of its versions. */
export interface App {
  start(version: string): Promise<{ url: string; close(): Promise<void> }>;
  /** Shown once the front page has been drawn. */
  ready: string;
  /** Going to a screen changes what the server holds, so each needs a server of its own. */
  stores?: true;
  screens: Record<string, (page: Page) => Promise<unknown>>;
}

const click =
  (...selectors: string[]) =>
  async (page: Page) => {
    for (const selector of selectors) await page.locator(selector).filter({ visible: true }).first().click();
  };

const NODES = ['inject', 'function', 'debug', 'change', 'switch', 'template', 'http request'];
const invoke = (action: string) => (page: Page) => page.evaluate(`RED.actions.invoke('core:${action}')`);
const edit = (type: string) => (page: Page) =>
  page.evaluate(`RED.editor.edit(RED.nodes.node('${type.replace(' ', '')}'))`);

const nodeRed: App = {
  async start(version) {
    const app = await startNodeRed(version);
    const rules = [{ t: 'set', p: 'payload', pt: 'msg', to: 'hello', tot: 'str' }];
    const settings = {
      inject: { topic: '', payload: '', payloadType: 'date', repeat: '', crontab: '' },
      function: { func: 'return msg;', outputs: 1 },
      debug: { active: true, tosidebar: true, complete: 'false' },
      change: { rules },
      switch: { property: 'payload', rules: [{ t: 'eq', v: 'a', vt: 'str' }], outputs: 1 },
      template: { field: 'payload', template: 'Hello' },
      'http request': { method: 'GET', ret: 'txt', url: '' },
    };
    const nodes = NODES.map((type, at) => ({
      id: type.replace(' ', ''),
      type,
      z: 'flow',
      name: '',
      x: 150,
      y: 60 + 50 * at,
      wires: [],
      ...settings[type],
    }));
    const body = JSON.stringify([{ id: 'flow', type: 'tab', label: 'Orders' }, ...nodes]);
    await fetch(`${app.url}/flows`, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
    return app;
  },
  ready: 'g#inject',
  screens: {
    editor: click(),
    menu: click('#btn-sidemenu, #red-ui-header-button-sidemenu'),

    import: invoke('show-import-dialog'),
    export: invoke('show-export-dialog'),

    settings: invoke('show-user-settings'),
    'debug messages': invoke('show-debug-tab'),
    'config nodes': invoke('show-config-tab'),
    flow: invoke('edit-flow'),
    ...Object.fromEntries(NODES.map((type) => [`${type} node`, edit(type)])),
  },
};

const tab = (name: string) =>
  `.tc-tab-buttons button:text-is("${name}"), .tc-tab-buttons button:has(:text-is("${name}"))`;

const tiddlyWiki: App = {
  start: startTiddlyWiki,
  ready: '.tc-tiddler-frame',
  stores: true,
  screens: {
    story: click(),
    'new tiddler': click('button[aria-label="new tiddler"]'),

    tools: click(tab('Tools')),
    more: click(tab('More')),
    'advanced search': click('a[aria-label="advanced search"], button[aria-label="advanced search"]'),
    'control panel': click('button[aria-label="control panel"]'),
  },
};

const operation = (method: string) => `.opblock-${method} .opblock-summary-method`;

const swaggerUi: App = {
  start: startSwaggerUi,
  ready: '.opblock',
  screens: {
    operations: click(),
    authorize: click('button.authorize'),
    operation: click(operation('get')),
    'try it out': click(operation('get'), '.try-out__btn'),
    executed: click(operation('get'), '.try-out__btn', 'button.execute'),
    'request body': click(operation('post'), '.try-out__btn'),
  },
};

export const APPS = { 'node-red': nodeRed, tiddlywiki: tiddlyWiki, 'swagger-ui-dist': swaggerUi };

/** Calls `look` at each of these screens of one version, each reached from a fresh load. */
export async function visitScreens(
  page: Page,
  app: App,
  version: string,
  names: string[],
  look: (screen: string) => Promise<void>,
) {
  for (const batch of app.stores ? names.map((name) => [name]) : [names]) {
    const { url, close } = await app.start(version);
    try {
      for (const screen of batch) {
        await page.goto(url);
        await page.locator(app.ready).first().waitFor({ timeout: 90_000 });
        await comeToRest(page);
        await app.screens[screen]!(page);
        await page.mouse.move(0, 0);
        await comeToRest(page);
        await look(screen);
        await page.evaluate('localStorage.clear()');
        await page.goto('about:blank');
      }
    } finally {
      await close();
    }
  }
}

async function comeToRest(page: Page) {
  const layout = `[...document.querySelectorAll('a, button, input')].map((one) => JSON.stringify(one.getBoundingClientRect())).join()`;
  for (let before: unknown, now = await page.evaluate(layout); now !== before; now = await page.evaluate(layout)) {
    before = now;
    await page.waitForTimeout(700);
  }
}
