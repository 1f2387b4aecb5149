// Runs every example of the README and docs/. A new one fails its page here, until that page's walk takes it or
// not-run.ts says why nothing can.
import { describe, expect, test } from 'vitest';
import { withoutGitea } from '../support/gitea.ts';
import { PAGES } from './markdown.ts';
import { NOT_RUN, SOAK_ONLY } from './not-run.ts';
import type { Walk } from './page.ts';
import { useReader } from './reader.ts';
import { AGENT_WALKS } from './walks/agents.ts';
import { BROWSER_WALKS } from './walks/browser.ts';
import { DEFINITION_WALKS } from './walks/definitions.ts';
import { OPERATING_WALKS } from './walks/operating.ts';
import { TUTORIAL_WALKS } from './walks/tutorial.ts';

const WALKS: Record<string, Walk> = {
  ...TUTORIAL_WALKS,
  ...DEFINITION_WALKS,
  ...BROWSER_WALKS,
  ...AGENT_WALKS,
  ...OPERATING_WALKS,
};
// All pages share one server. A backup stops it, so that page goes first, while there is little to copy. A plugin slows
// every command and has the worker replaced, so the pages that have one go last.
const BACKUP = 'docs/how-to/back-up-and-restore.md';
const WITH_PLUGINS = ['docs/how-to/write-a-plugin.md', 'docs/reference/agent-loop.md'];
const OTHERS = PAGES.filter((name) => name !== BACKUP && !WITH_PLUGINS.includes(name));

// Every command reads every definition, so only those that the pages run.
const open = await useReader([
  ...['hello.yaml', 'sync-files.yaml', 'watch-value.yaml', 'raymond/countdown.yaml', 'raymond/draft-and-review'],
  ...['hf-daily-papers.yaml', 'sites/huggingface', 'parts/summarise-steps.yaml', 'sites/x/x-site.yaml'],
]);

async function follow(name: string) {
  const page = open(name);
  await page.follow(async () => {
    for (const needle of [...(SOAK_ONLY[name] ?? []), ...Object.keys(NOT_RUN[name] ?? {})]) page.take(needle);
    await WALKS[name]?.(page);
  });
  expect(page.left, 'No test runs these examples').toEqual([]);
}

function testPage(name: string): void {
  test(name, { skip: name === 'docs/start/first-automation.md' && withoutGitea }, () => follow(name));
}

describe('alone, the examples of', () => testPage(BACKUP));
describe.concurrent('the examples of', () => OTHERS.forEach(testPage));
// Vitest would run this suite beside the one above, if both were marked concurrent.
describe('with plugins,', () => describe.concurrent('the examples of', () => WITH_PLUGINS.forEach(testPage)));
