// Installs pawl for real, from npm's registry, and uses it as its user would.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { packageRoot } from '../../src/project/folder/build.ts';
import { examplesOf, fileOf } from '../docs/markdown.ts';
import { succeeds } from '../docs/page.ts';
import { launchViewer } from './console.ts';
import { TestProject } from './project.ts';

export const example = (page: string, needle: string) =>
  examplesOf(page).find(({ text }) => text.includes(needle))!.text;

/** Runs a script with the developer's own settings for npm, but none that `npm run` adds from the checkout. */
export async function shell(cwd: string, script: string, more: object = {}): Promise<string> {
  const own = Object.entries(process.env).filter(([name]) => !/^npm_config_(local_prefix|loglevel)$/.test(name));
  const quick = { npm_config_audit: 'false', npm_config_fund: 'false', npm_config_prefer_offline: 'true' };
  const env = { ...Object.fromEntries(own), ...quick, ...more };
  return (await promisify(execFile)('bash', ['-ec', script], { cwd, env })).stdout.trim();
}

/** A folder that is no project yet, and is deleted after the test. */
export function emptyFolder(): TestProject {
  const project = new TestProject();
  onTestFinished(() => project.close());
  rmSync(project.path('definitions'), { recursive: true });
  return project;
}

/** Installs `source` as a project's dependency, and uses its command and its client. */
export async function installAndUse(project: TestProject, source: string): Promise<void> {
  project.write('package.json', { type: 'module' });
  await shell(project.root, 'npm install "$SOURCE"', { SOURCE: source });
  const installed = (name: string) => existsSync(project.path(`node_modules/${name}`));
  expect(['@aws-sdk', 'typescript', 'react', 'vitest'].filter(installed)).toEqual([]);
  await expectToWork(project, project.path('node_modules/.bin/pawl'));

  project.write('trigger-run.ts', readFileSync(join(packageRoot, 'examples/trigger-run.ts')));
  const tsc = join(packageRoot, 'node_modules/typescript/bin/tsc');
  const options = '--strict --module nodenext --target es2023 --types node --outDir built --rootDir .'.split(' ');
  await succeeds(project.start('node', [tsc, ...options, 'trigger-run.ts', 'plugins/words.ts']));
  expect((await succeeds(project.start('node', ['built/trigger-run.js', 'hello']))).json.greetings).toHaveLength(3);
}

/** One use of each part that is loaded apart from the rest. */
export async function expectToWork(project: TestProject, program: string): Promise<void> {
  const pawl = (...args: string[]) => succeeds(project.start(program, args));
  await pawl('init', '--agent', 'claude');
  const plugin = example('docs/how-to/write-a-plugin.md', 'registerPipeline');
  project.write(fileOf(plugin)!, plugin);

  expect((await pawl('validate')).json).toMatchObject({ broken: false });
  expect((await pawl('run', 'hello')).json.output.greetings).toContain('Hola, world!');
  expect((await pawl('run', 'shout', '-i', 'hi')).json.output.report).toBe('HI');
  expect((await pawl('run', 'hf-papers-to-x', '--practice', '--set', 'maxPapers=1')).json.output.posted).toBe(1);

  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const stdin = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`;
  expect((await project.start(program, ['mcp'], { stdin }).done).json.result.serverInfo.name).toBe('pawl');

  const ui = project.start(program, ['ui', '-p', '0']);
  await ui.printed(/^\}$/m);
  const viewer = await launchViewer();
  onTestFinished(() => viewer.close());
  const page = await viewer.newPage();
  await page.goto(JSON.parse(ui.output.stdout).url);
  page.setDefaultTimeout(120_000);
  await page.getByText('hf-papers-to-x').first().waitFor();
  // The console loads the channels and the recorder only on demand.
  await page.getByRole('link', { name: 'Notices' }).click();
  await page.getByText('No channel is set up yet').waitFor();
  await page.evaluate(() => location.assign('#/record'));
  await page.getByLabel('Name').fill('recorded');
  await page.getByLabel('Address').fill('http://127.0.0.1/');
  await page.getByLabel('Table').fill('missing.csv');
  await page.keyboard.press('Enter');
  await page.getByRole('alert').getByText('missing.csv').waitFor();
}
