import type { ActivityKind } from '../../plan/plan.ts';
import type { BrowserTarget } from '../../project/chrome/browser-targets.ts';
import { findChrome, missingChromeAdvice } from '../../project/chrome/find-chrome.ts';
import type { Project } from '../../project/folder/project.ts';
import { practiceProfile, startPractice } from '../../project/supervisor/practice.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { StepError } from '../step-runner.ts';
import { STEP_KINDS } from './step-kinds.ts';

type Env = Record<string, string>;
type Sites = Record<string, string>;

/** Settings that would lead a request to a real endpoint, or through one. */
const REAL_SETTING = /^OPENAI_|_PROXY$/i;

/** The environment of a practice step: each site as `PRACTICE_<NAME>`, and the stand-in as the only model. */
export function practiceEnv(env: Env, sites: Sites): Env {
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !REAL_SETTING.test(name))),
    ...Object.fromEntries(Object.entries(sites).map(([name, origin]) => [`PRACTICE_${name.toUpperCase()}`, origin])),
    OPENAI_BASE_URL: `${sites.model}/v1`,
    OPENAI_MODEL: 'practice',
  };
}

/** Where each stand-in sends a visitor who is not logged in. A real target's signs may name a real account. */
const LOGGED_OUT: Record<string, string[]> = {
  x: ['/i/jf/onboarding/web', '/account/access'],
  linkedin: ['/uas/login', '/checkpoint/challenge'],
};

/** The practice browser in the place of a real target. */
export async function practiceTarget(project: Project, real: BrowserTarget, env: Env): Promise<BrowserTarget> {
  const chrome = findChrome(env);
  if (!chrome) throw new StepError(missingChromeAdvice(env), { code: 'permanent' });
  const { sites, cdpPort } = await startPractice(project, chrome);
  if (!cdpPort) throw new Error('The practice browser has no port.');
  const url = sites[real.platform];
  const loggedOut = LOGGED_OUT[real.platform];
  const login = url && loggedOut ? { url, loggedOut } : undefined;
  const profile = practiceProfile(project);
  return { platform: real.platform, cdpPort, profile, proxy: null, device: 'desktop', login, practice: true };
}

/** Fails a step that could reach anything but the practice sites. Those sites never redirect elsewhere. */
export function keepToSites(kind: ActivityKind, input: Value, sites: Sites): void {
  const addresses = STEP_KINDS[kind].reaches(isMap(input) ? input : {});
  if (addresses === 'anything') {
    const advice = 'Skip the step with `if: "{{ !run.practice }}"`';
    const rule = kind === 'email' ? 'sends no mail' : 'starts no program, since that could reach a real account';
    throw refusal(rule, advice);
  }
  for (const address of addresses) {
    if (URL.canParse(address) && Object.values(sites).includes(new URL(address).origin)) continue;
    throw refusal(
      `reaches only the practice sites, and ${JSON.stringify(address)} is not on one`,
      'Point it at one under the "practice" key of its definition',
    );
  }
}

const refusal = (rule: string, advice: string) =>
  new StepError(`A practice run ${rule}. ${advice}.`, { code: 'permanent' });
