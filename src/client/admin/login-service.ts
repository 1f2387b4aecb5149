import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { packageRoot } from '../../project/folder/build.ts';
import type { Project } from '../../project/folder/project.ts';
import { explaining } from '../../protocol/errors.ts';

/** A service gets no shell's environment. It is given these variables, which hold no secrets: those belong in `.env`. */
const KEPT_VARIABLES =
  /^(PATH|TZ|CHROME_BIN|XDG_(DATA|CACHE)_HOME|PAWL_(PORT|TEMPORAL_(BIN|DOWNLOAD)|VALUES_(DIR|BUCKET)|LEDGER_NAMESPACE|PLATFORMS|WORKER|METRICS)|TEMPORAL_(ADDRESS|NAMESPACE|PROFILE|CONFIG_FILE))$/;

interface Machine {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
}

interface Service {
  name: string;
  argv: string[];
  env: [name: string, value: string][];
}

/** Has `pawl up --foreground` run from the next login on, and yields the file that says so. Calls no service manager. */
export function installLoginService(project: Project, machine: Machine = process): string {
  const { name, file, link } = placesOf(project, machine);
  const kept = Object.entries(machine.env).filter(([variable, value]) => value && KEPT_VARIABLES.test(variable));
  const service: Service = {
    name,
    argv: [process.execPath, join(packageRoot, 'bin', 'pawl.js'), '--project', project.root, 'up', '--foreground'],
    env: [...(kept as Service['env']), ['PAWL_STATE_DIR', project.stateDir]],
  };
  explaining(`Cannot write ${file}`, () => {
    mkdirSync(dirname(link ?? file), { recursive: true });
    writeFileSync(file, link ? systemdUnit(service) : launchdAgent(service));
    if (link) {
      rmSync(link, { force: true });
      symlinkSync(file, link);
    }
  });
  return file;
}

/** Yields the file that was removed, if there was one. */
export function removeLoginService(project: Project, machine: Machine = process): string | undefined {
  const { file, link } = placesOf(project, machine);
  const existed = existsSync(file);
  for (const path of link ? [link, file] : [file]) rmSync(path, { force: true });
  return existed ? file : undefined;
}

/** `link` is what `systemctl --user enable` would make. launchd loads all that lies in its folder. */
function placesOf({ root, stateDir }: Project, { platform, env }: Machine) {
  const readable = basename(root).replace(/\W+/g, '-').slice(0, 40);
  const name = `pawl-${readable}-${createHash('sha256').update(stateDir).digest('hex').slice(0, 8)}`;
  const home = env.HOME || homedir();
  if (platform === 'darwin') return { name, file: join(home, 'Library', 'LaunchAgents', `${name}.plist`) };
  const units = join(env.XDG_CONFIG_HOME || join(home, '.config'), 'systemd', 'user');
  return { name, file: join(units, `${name}.service`), link: join(units, 'default.target.wants', `${name}.service`) };
}

function systemdUnit({ name, argv, env }: Service): string {
  // systemd reads JSON's escapes. It expands % everywhere, and $ in a command's arguments.
  const quoted = (text: string) => JSON.stringify(text).replaceAll('%', '%%');
  const words = argv.map((word, index) => quoted(index === 0 ? word : word.replaceAll('$', () => '$$')));
  return `[Unit]
Description=${name}

[Service]
ExecStart=${words.join(' ')}
${env.map((pair) => `Environment=${quoted(pair.join('='))}`).join('\n')}
Restart=on-failure
RestartSec=10
# pawl ends its own processes in order, and leaves the user's browser open.
KillMode=process

[Install]
WantedBy=default.target
`;
}

function launchdAgent({ name, argv, env }: Service): string {
  const string = (text: string) => `<string>${text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`)}</string>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(name)}
  <key>ProgramArguments</key>
  <array>
    ${argv.map(string).join('\n    ')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${env.map(([variable, value]) => `<key>${variable}</key>${string(value)}`).join('\n    ')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
`;
}
