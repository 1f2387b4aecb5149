import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import type { Switches } from '../../src/practice/switches.ts';
import type { World } from '../../src/practice/world.ts';
import { packageRoot } from '../../src/project/folder/build.ts';
import { startPractice } from '../../src/project/supervisor/practice.ts';
import type { RunningCommand } from './command.ts';
import { eventually } from './eventually.ts';
import { TestProject } from './project.ts';
import { type Site, startSite } from './site.ts';

const practiceRun = (id: string, config: object) => ['run', id, '--practice', '--config', JSON.stringify(config)];

/** A project with the shipped definitions, in which a loopback decoy takes the place of every real site. */
export class PracticeProject extends TestProject {
  decoy!: Site;
  sites!: Record<string, string>;

  async open(): Promise<void> {
    this.decoy = await startSite();
    cpSync(join(packageRoot, 'definitions'), this.path('definitions'), { recursive: true });
    cpSync(join(packageRoot, 'config'), this.path('config'), { recursive: true });
    const registry = JSON.parse(this.read('config/browser-targets.json'));
    for (const target of Object.values<any>(registry.targets)) {
      target.cdpPort = Number(new URL(this.decoy.url).port);
      if (target.login) target.login.url = this.decoy.url;
    }
    this.write('config/browser-targets.json', registry);
    this.write('.env', `OPENAI_BASE_URL=${this.decoy.url}\nOPENAI_API_KEY=the-real-key\nOPENAI_MODEL=the-real-model\n`);
    await this.up();
    this.sites = (await startPractice(this)).sites;
  }

  /** Empties the sites, as `--fresh` does, and drops the overrides. */
  async reset(): Promise<void> {
    await fetch(`${this.sites.index}/session`, { method: 'POST' });
    rmSync(this.path('workflows/.tmp/practice'), { recursive: true, force: true });
    this.override('x-site');
    this.override('linkedin-site');
    this.override('hf-list-papers', { thumbnails: this.decoy.url });
  }

  override(id: string, config: object = {}): void {
    this.write(`config/${id}.json`, { url: this.decoy.url, ...config });
  }

  /** Starts a practice run in a process of its own, for a test that reads what it prints meanwhile. */
  begin(id: string, config: object = {}) {
    return this.spawn(practiceRun(id, config));
  }

  /** The record of a practice run. */
  async practise(id: string, config: object = {}, ...flags: string[]): Promise<any> {
    const { json, stderr } = await this.pawl([...practiceRun(id, config), ...flags]);
    if (!json?.runId) throw new Error(`No record: ${stderr}`);
    return json;
  }

  /** Types the `pawl resolve … --done` that a run's error gives, without its `--retry`. */
  async resolveAsAdvised(error: string, ...flags: string[]): Promise<void> {
    const [, store, key] = /`pawl resolve '?(\S+?)'? '?(\S+?)'? --done --retry`/.exec(error)!;
    const { code, stderr } = await this.pawl(['resolve', store!, key!, '--done', ...flags]);
    expect(code, stderr).toBe(0);
  }

  async switch(switches: Partial<Switches>): Promise<void> {
    const reply = await fetch(`${this.sites.index}/switches`, { method: 'POST', body: JSON.stringify(switches) });
    if (!reply.ok) throw new Error(await reply.text());
  }

  /** What the sites hold. */
  async seen(): Promise<World['state']> {
    return (await fetch(`${this.sites.index}/state`)).json();
  }

  /** The inbox, once the run has put this many items in it. */
  async inbox(run: RunningCommand, count: number): Promise<any[]> {
    await run.printed(new RegExp(`(needs (approval|login): pawl[^]*){${count}}`));
    return eventually(async () => {
      const { json } = await this.pawl(['inbox']);
      return json.length === count && json;
    });
  }
}

/** One project for a test file. Each test starts with empty sites, and fails if anything reached a "real" one. */
export function usePractice(): PracticeProject {
  const project = new PracticeProject();
  beforeAll(() => project.open());
  beforeEach(() => project.reset());
  afterEach(() => expect(project.decoy.received().map(({ path }) => path)).toEqual([]));
  afterAll(() => Promise.all([project.close(), project.decoy.close()]));
  return project;
}
