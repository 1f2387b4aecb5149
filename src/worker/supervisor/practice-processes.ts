import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { chromeEnv, HEADLESS_FLAGS } from '../../project/chrome/start-settings.ts';
import type { Build } from '../../project/folder/build.ts';
import { logFile, type Project } from '../../project/folder/project.ts';
import type { PracticeAddresses } from '../../project/supervisor/messages.ts';
import { practiceFolder, practiceProfile } from '../../project/supervisor/practice.ts';
import { poll } from '../../project/system/poll.ts';
import { KeptProcess } from './kept-process.ts';

const GRACE_MS = 3000;
const PORT_TIMEOUT_MS = 10_000;

/** The practice sites and their Chrome. Each starts when it is first asked for, and lasts as long as the supervisor. */
export class PracticeProcesses {
  #sites: KeptProcess | undefined;
  #chrome: KeptProcess | undefined;
  #chromeProgram = '';
  #origins: Record<string, string> = {};
  #cdpPort: number | undefined;
  readonly #project: Project;
  readonly #build: () => Build;
  readonly #log: (line: string) => void;

  constructor(project: Project, build: () => Build, log: (line: string) => void) {
    this.#project = project;
    this.#build = build;
    this.#log = log;
  }

  /** @param chromeProgram Given if the browser is needed too. */
  async ready(chromeProgram?: string): Promise<PracticeAddresses> {
    this.#sites ??= this.#keepSites();
    await this.#sites.whenReady();
    if (chromeProgram === undefined) return { sites: this.#origins };
    this.#chromeProgram = chromeProgram;
    this.#chrome ??= this.#keepChrome();
    await this.#chrome.whenReady();
    return { sites: this.#origins, cdpPort: this.#cdpPort };
  }

  replaceSites(): void {
    this.#sites?.replace();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#chrome?.stop(), this.#sites?.stop()]);
  }

  #keepSites(): KeptProcess {
    const folder = practiceFolder(this.#project);
    return new KeptProcess(
      {
        name: 'The practice server',
        logFile: logFile(this.#project, 'practice'),
        graceMs: GRACE_MS,
        command: async () => this.#command(process.execPath, join(this.#build().folder, 'practice', 'main.js'), folder),
        readyLine: /^The practice sites are ready/m,
        prepare: async () => {
          const origins = readFileSync(join(folder, 'origins.json'), 'utf8');
          if (origins !== JSON.stringify(this.#origins)) this.#chrome?.replace();
          this.#origins = JSON.parse(origins);
        },
        explain: (output) => `${/^\w*Error.*/m.exec(output)?.[0] ?? output}. To start over, delete ${folder}.`,
      },
      this.#log,
    );
  }

  #keepChrome(): KeptProcess {
    const profile = practiceProfile(this.#project);
    const portFile = join(profile, 'DevToolsActivePort');
    return new KeptProcess(
      {
        name: 'The practice browser',
        logFile: logFile(this.#project, 'practice'),
        graceMs: GRACE_MS,
        command: async () => {
          rmSync(portFile, { force: true });
          return this.#command(
            this.#chromeProgram,
            ...chromeFlags(profile, Object.values(this.#origins)),
            'about:blank',
          );
        },
        readyLine: /^DevTools listening/m,
        prepare: async () => {
          const readPort = async () =>
            (existsSync(portFile) && Number.parseInt(readFileSync(portFile, 'utf8'), 10)) || undefined;
          this.#cdpPort = await poll(readPort, PORT_TIMEOUT_MS);
          if (!this.#cdpPort) throw new Error('Chrome did not say which port it has.');
        },
        explain: (output) => output.split('\n').slice(-3).join('\n'),
      },
      this.#log,
    );
  }

  #command(...argv: string[]) {
    return { argv, cwd: this.#project.root, env: chromeEnv(process.env) };
  }
}

function chromeFlags(profile: string, origins: string[]): string[] {
  return [
    ...HEADLESS_FLAGS,
    '--remote-debugging-port=0',
    `--user-data-dir=${profile}`,
    // No name resolves, and whatever is not for a practice site goes to a proxy that therefore cannot be found.
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    '--proxy-server=http://practice.invalid',
    `--proxy-bypass-list=<-loopback>;${origins.join(';')}`,
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-quic',
    '--disable-gpu',
    '--password-store=basic',
    '--use-mock-keychain',
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
}
