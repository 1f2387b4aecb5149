import { chromium, type Page } from 'playwright-core';
import { QUIET_FLAGS } from './chrome.ts';
import type { TestProject } from './project.ts';

/** Starts `pawl ui`, and yields once it has printed its address. */
export async function startConsole(project: TestProject, port = 0, name = 'ui') {
  const command = project.spawn([name, '-p', String(port)]);
  await command.printed(/^\}$/m);
  return { command, ...(JSON.parse(command.output.stdout) as { url: string; port: number }) };
}

/** The Chromium in which a person looks at the console. */
export const launchViewer = () => chromium.launch({ executablePath: process.env.CHROME_BIN, args: QUIET_FLAGS });

/** Goes to a view: by the printed address at first, and within the open console from then on. */
export function showView(page: Page, printed: string, route: string) {
  const { origin } = new URL(printed);
  return page.goto(`${page.url().startsWith(`${origin}/`) ? `${origin}/` : printed}#/${route}`);
}
