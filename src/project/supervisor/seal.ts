import { randomBytes, scrypt } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Project } from '../folder/project.ts';
import { runFolder } from '../folder/run-files.ts';
import { isCredential, isOfMachine, isOfSession, type Variables, variablesIn } from '../folder/variable-kinds.ts';

/** A run's environment as it is kept on disk: salted hashes, which recognise a value but do not reveal it. */
export interface Seal {
  /** The variables that describe the machine, as they were. */
  machine: Variables;
  salt: string;
  /** The hash of every other variable, by name. */
  digests: Record<string, Digest>;
  /** Set if no shell started the run: its chain. It only borrowed these values, so `.env` comes ahead of them. */
  lentTo?: string;
  /** The names of the secrets whose values stand in the run's input or config, where no step masks them. */
  givenSecrets?: string[];
}

interface Digest {
  /** scrypt's N. */
  cost: number;
  hash: string;
}

const DIGESTS_KEPT = 5000;
/** A process uses one salt, so that it hashes a value once however many runs have it. */
const ownSalt = randomBytes(16).toString('base64url');
const hashes = new Map<string, Promise<string>>();

const sealFile = (project: Project, runId: string) => join(runFolder(project, runId), 'environment.json');

export async function sealOf(env: NodeJS.ProcessEnv): Promise<Seal> {
  const digests = Object.entries(variablesIn(env, (name) => !isOfMachine(name))).map(async ([name, value]) => {
    const cost = costFor(name);
    return [name, { cost, hash: await hashOf(ownSalt, cost, name, value) }] as const;
  });
  const machine = variablesIn(env, isOfMachine);
  return { machine, salt: ownSalt, digests: Object.fromEntries(await Promise.all(digests)) };
}

/** The sealed variables whose values are among the candidates. */
export async function unseal(
  { salt, digests }: Seal,
  candidatesFor: (name: string) => (string | undefined)[],
): Promise<Variables> {
  const found: Variables = {};
  const tries = Object.entries(digests).map(async ([name, { cost, hash }]) => {
    for (const value of candidatesFor(name)) {
      if (value === undefined || (await hashOf(salt, cost, name, value)) !== hash) continue;
      found[name] = value;
      return;
    }
  });
  await Promise.all(tries);
  return found;
}

/** A run's seal. Undefined for a run that began on 0.1.0, or that this machine has not seen. */
export function readSeal(project: Project, runId: string): Seal | undefined {
  const file = sealFile(project, runId);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
}

/** Writes the seal durably, as the run begins once this returns. */
export function writeSeal(project: Project, runId: string, seal: Seal): void {
  mkdirSync(runFolder(project, runId), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(sealFile(project, runId), JSON.stringify(seal), { mode: 0o600 });
}

export const removeSeal = (project: Project, runId: string) => rmSync(sealFile(project, runId), { force: true });

/** A shell has dozens of variables, so only those that somebody might want to guess get a slow hash. */
const costFor = (name: string) => (isCredential(name) ? 2 ** 15 : isOfSession(name) ? 2 ** 4 : 2 ** 12);

function hashOf(salt: string, cost: number, name: string, value: string): Promise<string> {
  const key = JSON.stringify([salt, cost, name, value]);
  const hash =
    hashes.get(key) ??
    new Promise<string>((resolve, reject) => {
      scrypt(value, `${salt}/${name}`, 16, { cost, maxmem: 2 ** 26 }, (error, bytes) =>
        error ? reject(error) : resolve(bytes.toString('base64url')),
      );
    });
  if (hashes.size >= DIGESTS_KEPT) hashes.clear();
  hashes.set(key, hash);
  return hash;
}
