import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';
import { parse } from 'yaml';
import type { Pawl } from '../../dist/client/index.js';
import { packageRoot } from '../../src/project/folder/build.ts';
import { projectAt } from '../../src/project/folder/project.ts';
import type { CommandResult } from '../support/command.ts';
import { eventually } from '../support/eventually.ts';
import { type ModelTurn, serveModel } from '../support/model.ts';
import type { TestProject } from '../support/project.ts';
import { startSite } from '../support/site.ts';
import { type Example, examplesOf, fileOf, wordsOf } from './markdown.ts';

/** Text of an example, and what takes its place: a placeholder's value, a port, a path. */
type Swaps = Record<string, string>;

export type Walk = (page: Page) => Promise<void>;

/** A `pawl` command that asks nothing of a shell: no variable, pipe or redirection. */
const PLAIN_COMMAND = /^pawl [^$|>]*$/;
const EXAMPLE_HOST = /https:\/\/(?:[\w-]+\.)*example(?:\.com)?\b/g;

/**
 * A page of the docs as a test goes through it. Each method takes the first example that holds `needle` and has not
 * been taken yet, so a test runs what the page says now, and `left` is what nobody ran.
 */
export class Page {
  readonly left: Example[];
  /** The environment of the page's commands and runs. */
  readonly env: Record<string, string | undefined>;
  /** Stands in for every `example` host. */
  site!: Awaited<ReturnType<typeof startSite>>;
  private readonly closers: (() => unknown)[] = [];
  private count = 0;

  constructor(
    readonly name: string,
    readonly project: TestProject,
    readonly pawl: Pawl,
  ) {
    this.left = examplesOf(name);
    this.env = { ...project.env };
  }

  async follow(walk: Walk): Promise<void> {
    this.site = await startSite();
    try {
      await walk(this);
    } finally {
      await Promise.all([this.site.close(), ...this.closers.map((close) => close())]);
    }
  }

  /** The example's text. */
  take(needle: string, swaps: Swaps = {}): string {
    const index = this.left.findIndex(({ text }) => text.includes(needle));
    if (index < 0) throw new Error(`${this.name} has no further example with ${JSON.stringify(needle)}.`);
    let { text } = this.left.splice(index, 1)[0]!;
    for (const [from, to] of Object.entries(swaps)) {
      expect(text).toContain(from);
      text = text.replaceAll(from, () => to);
    }
    return text.replace(EXAMPLE_HOST, () => this.site.url);
  }

  /** A JSON or YAML example, parsed. */
  data(needle: string, swaps?: Swaps): any {
    return parse(this.take(needle, swaps));
  }

  /** Writes the example to the file that it names, or else to `file`. */
  save(needle: string, file?: string, swaps?: Swaps): void {
    const text = this.take(needle, swaps);
    this.project.write(fileOf(text) ?? file!, text);
  }

  /** A project that holds only this example, as its `.env`. Nothing may connect to what that names. */
  dotEnv(needle: string, swaps?: Swaps) {
    const root = this.newFolder();
    writeFileSync(join(root, '.env'), this.take(needle, swaps));
    return projectAt(root, '.pawl');
  }

  /** Other pages read the file meanwhile. */
  addTargets(targets: object): void {
    const file = 'config/browser-targets.json';
    const draft = this.project.write(`${file}.new`, {
      targets: { ...JSON.parse(this.project.read(file)).targets, ...targets },
    });
    renameSync(draft, this.project.path(file));
  }

  /** From now on, the page's runs ask this scripted model. */
  async model(...script: ModelTurn[]) {
    const model = await serveModel(...script);
    this.closers.push(model.close);
    Object.assign(this.env, model.env);
    return model;
  }

  /** Starts a saved workflow, or a definition that is built around a fragment. Neither may draw a warning. */
  async start(workflow: string | object, options: object = {}) {
    const id = typeof workflow === 'string' ? workflow : this.nextId();
    if (typeof workflow !== 'string') this.project.define({ ...workflow, id });
    const warnings: unknown[] = [];
    const onWarning = (warning: unknown) => warnings.push(warning);
    const started = await this.pawl.start(id, { env: this.env, cwd: this.project.root, onWarning, ...options });
    expect(warnings).toEqual([]);
    return started;
  }

  /** The output of a run that must succeed. */
  async run(workflow: string | object, options?: object): Promise<any> {
    return this.outputOf(await this.start(workflow, options));
  }

  async outputOf({ runId }: { runId: string }): Promise<any> {
    const { status, error, output } = await this.pawl.wait(runId);
    expect({ status, error }).toEqual({ status: 'success' });
    return output;
  }

  /** The workflow's items in the inbox, once there are this many. */
  waiting(workflow: string, count = 1) {
    const check = async () => {
      const items = (await this.pawl.inbox()).filter((item) => item.workflow === workflow);
      return items.length === count && items;
    };
    return eventually(check, { intervalMs: 300 });
  }

  /** Starts a command line in a shell, for a walk that sends it a signal or reads its output meanwhile. */
  spawn(needle: string, swaps?: Swaps) {
    return this.shell(this.take(needle, swaps));
  }

  /**
   * Runs a command line, or several in one shell, which must succeed. Loading is most of a command's time, so one that
   * needs neither a shell nor variables of the page's own goes to the project's long-lived command line.
   */
  async sh(needles: string | string[], swaps?: Swaps, stdin?: string) {
    const lines = [needles].flat().map((needle, index) => this.take(needle, index === 0 ? swaps : {}));
    const script = lines.join('\n');
    const plain = lines.length === 1 && PLAIN_COMMAND.test(script) && isDeepStrictEqual(this.env, this.project.env);
    const ending = plain ? this.project.pawl(wordsOf(script).slice(1), { stdin }) : this.shell(script, stdin).done;
    return successOf(script, await ending);
  }

  /** Runs a command line in an empty folder, and yields that. */
  async shElsewhere(needle: string): Promise<string> {
    const cwd = this.newFolder();
    await succeeds(this.project.start('bash', ['-ec', this.take(needle)], { cwd }));
    return cwd;
  }

  /** Checks a TypeScript file against the types that the package exports. */
  async checkTypes(file: string): Promise<void> {
    const tsc = join(packageRoot, 'node_modules/typescript/bin/tsc');
    const options = '--noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node'.split(' ');
    await succeeds(this.project.start('node', [tsc, ...options, file]));
  }

  /** Checks the types of a program, runs it, and yields what it printed. */
  async program(source: string): Promise<string> {
    const file = this.project.write(`${this.nextId()}.mts`, source);
    await this.checkTypes(file);
    const tsx = join(packageRoot, 'node_modules/tsx/dist/loader.mjs');
    return (await succeeds(this.project.start('node', ['--import', tsx, file], { env: this.env }))).stdout;
  }

  private shell(script: string, stdin?: string) {
    return this.project.start('bash', ['-ec', script], { env: this.env, stdin });
  }

  private newFolder(): string {
    const folder = join(this.project.home, this.nextId());
    mkdirSync(folder);
    return folder;
  }

  private nextId(): string {
    return `${this.name.replace(/\W/g, '-')}-${++this.count}`;
  }
}

export async function succeeds(command: ReturnType<TestProject['start']>) {
  return successOf(command.child.spawnargs.at(-1)!, await command.done);
}

function successOf(line: string, result: CommandResult): CommandResult {
  expect(result.code, `${line}\n${result.stderr}${result.stdout}`).toBe(0);
  return result;
}
