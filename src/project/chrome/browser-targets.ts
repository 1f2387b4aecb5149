import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Target } from '../../formats/native/schema/evaluated.ts';
import { targetSchema } from '../../formats/native/schema/evaluated.ts';
import { formatProblem, isError } from '../../formats/problem.ts';
import { parseSource } from '../../formats/source/parse-source.ts';
import { parseDuration } from '../../plan/duration.ts';
import { messageOf, PawlError } from '../../protocol/errors.ts';
import type { Project } from '../folder/project.ts';
import { readText } from '../system/read-text.ts';
import { defaultProfile } from './default-profile.ts';

/** One entry of `config/browser-targets.json`, with its defaults filled in. */
export interface BrowserTarget {
  platform: string;
  cdpPort: number;
  /** The browser's user data folder. It also names the lease. */
  profile: string;
  proxy: string | null;
  device: 'desktop' | 'ios' | 'android';
  login?: Login;
  /** The practice browser, standing in for this platform's. */
  practice?: true;
}

/** How to tell that the right account is logged in. It has `loggedIn`, `loggedOut` or both. */
export interface Login {
  /** Where a person logs in. */
  url: string;
  /** Visible on the site's pages only when logged in. */
  loggedIn?: Target;
  /** URL globs of the pages that the site shows instead. */
  loggedOut?: string[];
  /** How long `loggedIn` may take to appear, such as "5s". */
  timeout?: string | number;
  /** The id of a definition that logs in. */
  steps?: string;
}

type Env = Record<string, string | undefined>;

const deviceSchema = z.enum(['desktop', 'ios', 'android']);

const trimmed = z
  .string()
  .nullish()
  .transform((text) => text?.trim() || null);

const loginSchema = z
  .strictObject({
    url: z.url({
      protocol: /^https?$/,
      error: 'Expected an http(s) address, written out: ${NAME} is not filled in here',
    }),
    steps: z.string('Expected the id of a definition that logs in, such as "log-in"').min(1).optional(),
    loggedIn: targetSchema.optional(),
    loggedOut: z.union([z.array(z.string()), z.string().transform((glob) => [glob])]).optional(),
    timeout: z
      .union([z.string(), z.number()])
      .refine((value) => parseDuration(value), 'Expected a duration such as "5s"')
      .optional(),
  })
  .refine((login) => login.loggedIn || login.loggedOut?.length, 'Give loggedIn, loggedOut or both');

const entrySchema = z.object({
  cdpPort: z.int('Expected a port number without quotes, such as 9222').min(1).max(65535),
  profile: trimmed,
  useLegacyProfile: z.unknown().optional(),
  proxy: trimmed,
  device: deviceSchema.optional().catch(undefined),
  login: loginSchema.nullish(),
});

const FILE_SHAPE = 'Expected the form {"targets": {"x": {"cdpPort": 9222}}}';
const registrySchema = z.object({ targets: z.record(z.string(), entrySchema, FILE_SHAPE) }, FILE_SHAPE);

const targetsFile = (project: Project) => join(project.root, 'config', 'browser-targets.json');

/**
 * The project's targets by platform; none if it has no such file.
 * @throws PawlError if the file or `DEVICE_PROFILE` is not valid.
 */
export function readTargets(project: Project, env: Env): Record<string, BrowserTarget> {
  const file = targetsFile(project);
  if (!existsSync(file)) return {};
  const base = 'locoagent-chrome-profile';
  return Object.fromEntries(
    Object.entries(readRegistry(file).targets).map(([platform, entry]) => [
      platform,
      {
        platform,
        cdpPort: entry.cdpPort,
        profile: entry.profile ?? defaultProfile(entry.useLegacyProfile === true ? base : `${base}-${platform}`, env),
        proxy: entry.proxy,
        device: entry.device ?? defaultDevice(env),
        ...(entry.login && { login: entry.login }),
      },
    ]),
  );
}

/** @throws PawlError that says how to add the target, if there is none of that name. */
export function findTarget(project: Project, platform: string, env: Env): BrowserTarget {
  const targets = Object.values(readTargets(project, env));
  const target = targets.find((candidate) => candidate.platform === platform);
  if (target) return target;
  const file = targetsFile(project);
  const cdpPort = Math.max(9221, ...targets.map((other) => other.cdpPort)) + 1;
  const entry = `${JSON.stringify(platform)}: {"cdpPort": ${cdpPort}}`;
  const known = targets.map((other) => other.platform).join(', ') || 'no targets';
  const advice = existsSync(file)
    ? `${file} has ${known}. Use one of its targets, or add ${entry} to them.`
    : `${file} does not exist. Create it with {"targets": {${entry}}}.`;
  throw new PawlError('not-found', `Unknown platform ${JSON.stringify(platform)}: ${advice}`);
}

function readRegistry(file: string) {
  let text: string;
  try {
    text = readText(file);
  } catch (cause) {
    throw new PawlError('environment', `Cannot read ${file}: ${messageOf(cause)}`, { cause });
  }
  const { value: json, problems: faults, repeatedKeys } = parseSource(file, text);
  const fault = [...faults, ...repeatedKeys].find(isError);
  if (fault) throw new PawlError('environment', formatProblem(fault));
  const registry = registrySchema.safeParse(json);
  if (registry.success) return registry.data;
  const problems = registry.error.issues.map(({ path, message }) => `${path.join('.') || 'the file'}: ${message}`);
  throw new PawlError('environment', `${file} is not valid. ${problems.join('; ')}.`);
}

/** For a target that names none. */
export function defaultDevice(env: Env): BrowserTarget['device'] {
  const device = deviceSchema.safeParse(env.DEVICE_PROFILE?.trim().toLowerCase() || 'desktop');
  if (device.success) return device.data;
  throw new PawlError('environment', `DEVICE_PROFILE is "${env.DEVICE_PROFILE}". Set it to desktop, ios or android.`);
}
