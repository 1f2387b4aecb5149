import { chromium, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import type { TestChrome } from './chrome.ts';
import type { RunningCommand } from './command.ts';
import { eventually } from './eventually.ts';
import type { TestProject } from './project.ts';

export interface Person {
  page: Page;
  command: RunningCommand;
  /** Clicks into a field and types, key by key. */
  type(field: ReturnType<Page['locator']>, text: string): Promise<void>;
  press(button: 'extract' | 'cancel' | 'undo' | 'finish'): Promise<void>;
  /** What the toolbar says. */
  toolbar(): Promise<string>;
}

/** Lends `work` a tab with the mouse and keyboard of a person, who closes nothing else. */
export async function asPerson<T>(
  chrome: Pick<TestChrome, 'cdpPort'>,
  work: (pages: () => Page[], open: () => Promise<Page>) => Promise<T>,
) {
  const browser = await chromium.connectOverCDP(`http://127.0.0.1:${chrome.cdpPort}`, {
    noDefaults: true,
    isLocal: true,
  });
  const context = browser.contexts()[0]!;
  try {
    return await work(
      () => context.pages(),
      () => context.newPage(),
    );
  } finally {
    await browser.close();
  }
}

/** Runs `pawl record`, has a person do `task` in its tab, presses Finish unless that has ended it, and awaits its end. */
export async function record(
  project: TestProject,
  chrome: TestChrome,
  args: string[],
  task: (person: Person) => Promise<unknown>,
) {
  const earlier = (await chrome.tabs()).map(({ id }) => id);
  const command = project.spawn(['record', ...args]);
  onTestFinished(() => void command.child.kill('SIGKILL'));
  await command.printed('Recording');
  const { id } = (await chrome.tabs()).find((tab) => !earlier.includes(tab.id))!;
  await asPerson(chrome, async (pages) => {
    const sessions = await Promise.all(pages().map((page) => page.context().newCDPSession(page)));
    const infos = await Promise.all(sessions.map((session) => session.send('Target.getTargetInfo')));
    const at = infos.findIndex(({ targetInfo }) => targetInfo.targetId === id);
    const [page, session] = [pages()[at]!, sessions[at]!];
    page.context().setDefaultTimeout(60_000);

    // The toolbar's shadow root is closed, so only the debugger can look into it.
    const toolbar = async () => {
      const { root } = await session.send('DOM.getDocument', { depth: 0 });
      const { nodeId } = await session.send('DOM.querySelector', { nodeId: root.nodeId, selector: 'pawl-toolbar' });
      const { node } = await session.send('DOM.describeNode', { nodeId, depth: -1, pierce: true });
      const flatten = (one): any[] => [one, ...[...(one.shadowRoots ?? []), ...(one.children ?? [])].flatMap(flatten)];
      return flatten(node);
    };
    const press = async (name: string) => {
      const { model } = await eventually(async () => {
        const { backendNodeId } = (await toolbar()).find(
          (node) => node.localName === 'button' && node.attributes.includes(name),
        );
        return session.send('DOM.getBoxModel', { backendNodeId });
      });
      await page.mouse.click(model.content[0]! + 5, model.content[1]! + 5);
    };
    await task({
      page,
      command,
      press,
      toolbar: () =>
        eventually(async () =>
          (await toolbar())
            .map((node) => node.nodeValue)
            .filter(Boolean)
            .join('\n'),
        ),
      async type(field, text) {
        await field.click();
        await field.page().keyboard.type(text);
      },
    });
    if (!page.isClosed() && !command.child.killed && page.context().browser()?.isConnected()) await press('finish');
  });
  const result = await command.done;
  return { ...result, text: result.json?.file ? project.read(result.json.file) : '' };
}

/** Runs a recorded workflow as it was written, and expects a clean success. */
export async function runUnedited(
  project: TestProject,
  { json, text }: { json: { id: string }; text: string },
  ...flags: string[]
) {
  const { json: record, stderr } = await project.pawl(['run', json.id, '--json', ...flags]);
  expect([record?.status, record?.warnings], `${text}\n${stderr}`).toEqual(['success', undefined]);
  return record;
}
