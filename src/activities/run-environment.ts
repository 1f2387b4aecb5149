import { withDotEnv } from '../project/folder/dot-env.ts';
import type { Project } from '../project/folder/project.ts';
import { isOfDesktop, isOfMachine, isProxy, type Variables, variablesIn } from '../project/folder/variable-kinds.ts';
import { notedDirectory, recallDirectory } from '../project/supervisor/launch-context.ts';
import { readSeal, type Seal, sealOf, unseal, writeSeal } from '../project/supervisor/seal.ts';
import { ask } from '../project/supervisor/socket.ts';
import type { StepRequest } from '../protocol/activity-types.ts';
import type { RunRef } from '../protocol/run-ref.ts';
import { STEP_KINDS } from './step/step-kinds.ts';
import { variablesRead, variablesReferredTo } from './step/variables-read.ts';
import { StepError } from './step-runner.ts';

interface RunEnvironment {
  env: Variables;
  cwd: string;
}

/** What this worker has found out about a run's shell. A run of 0.1.0 has no seal, and failing its shell takes the worker's. */
interface Found {
  /** The whole environment, for as long as the supervisor has it. */
  shell?: NodeJS.ProcessEnv;
  seal?: Seal;
  /** The sealed variables that are at hand. */
  values: Variables;
}

const RUNS_KEPT = 200;
const runs = new Map<string, Found>();
const workerEnv = variablesIn(process.env);
/** A supervisor's worker has the environment of whichever command came first, which is nobody's choice. */
let ownLoan: Variables | undefined;

/** For a worker that a person started: lends its environment to the runs that have no shell. */
export function lendWorkerEnvironment(): void {
  ownLoan = workerEnv;
}

/** The environment of a run that is beginning, which is sealed here so that later steps get the same. */
export async function runEnvironment(project: Project, run: RunRef): Promise<RunEnvironment> {
  await sealUnlessSealed(project, run);
  return environmentAtHand(project, run);
}

/** @throws StepError with the code `environment` if the step may read a variable whose value has been lost. */
export async function stepEnvironment(project: Project, request: StepRequest): Promise<RunEnvironment> {
  const { run, planVersion = 1 } = request;
  // A run that began on another machine has no seal here yet.
  if (planVersion > 1 && !runs.get(run.chain)?.seal) await sealUnlessSealed(project, run);
  const found = await find(project, run);
  const environment = compose(project, run, found, variablesReferredTo(request));
  const lost = lostIn(project, found);
  const ofKind = STEP_KINDS[request.activity].variables;
  const variables = lost.length > 0 ? variablesRead(request, lost, { project, ...environment }, ofKind).sort() : [];
  if (variables.length === 0) return environment;
  const source = found.seal?.lentTo ? 'that `pawl up` or `pawl worker` lent this run' : "from this run's shell";
  throw new StepError(
    `The step needs ${variables.join(', ')} ${source}. pawl keeps such values only in memory, and no longer has them. ` +
      'Supply them from a shell that has the same values. To use other values, stop the run and retry it.',
    { code: 'environment', variables },
  );
}

/** A run's environment, without the variables whose values have been lost. */
export async function environmentAtHand(project: Project, run: RunRef): Promise<RunEnvironment> {
  return compose(project, run, await find(project, run));
}

/** What is lent now to a run that has no shell holds until it ends. Temporal may give its id to a later run. */
async function sealUnlessSealed(project: Project, { runId, chain }: RunRef): Promise<void> {
  const seal = readSeal(project, runId);
  if (seal && (seal.lentTo ?? chain) === chain) return;
  const { launch, lent } = (await ask(project, 'getLaunch', { runId })) ?? {};
  const settings = withDotEnv(project, {});
  const loan = variablesIn(ownLoan ?? lent ?? {}, (name) => !Object.hasOwn(settings, name));
  writeSeal(project, runId, launch ? await sealOf(launch.env) : { ...(await sealOf(loan)), lentTo: chain });
  runs.delete(chain);
}

async function find(project: Project, { runId, chain }: RunRef): Promise<Found> {
  const known = runs.get(chain);
  if (known && lostIn(project, known).length === 0) return known;
  const seal = readSeal(project, runId);
  const names = Object.keys(seal?.digests ?? {});
  const { launch, lent, candidates } = (await ask(project, 'getLaunch', { runId, names })) ?? {};
  const found: Found = { shell: launch?.env, seal, values: {} };
  if (seal && !launch) {
    const places = [known?.values, lent, withDotEnv(project, {}), workerEnv];
    found.values = await unseal(seal, (name) => [...places.map((env) => env?.[name]), ...(candidates?.[name] ?? [])]);
  }
  runs.set(chain, found);
  for (const oldest of [...runs.keys()].slice(0, -RUNS_KEPT)) runs.delete(oldest);
  return found;
}

function lostIn(project: Project, { shell, seal, values }: Found): string[] {
  if (shell || !seal) return [];
  const lost = Object.keys(seal.digests).filter((name) => !Object.hasOwn(values, name));
  const settings = seal.lentTo && lost.length > 0 ? withDotEnv(project, {}) : {};
  return lost.filter((name) => !Object.hasOwn(settings, name));
}

/** @param referred These keep the value that the run's shell gave them, even if they belong to an earlier login. */
function compose(project: Project, { runId }: RunRef, found: Found, referred: string[] = []): RunEnvironment {
  const { shell, seal, values } = found;
  const own = { PAWL_PROJECT: project.root, PAWL_RUN_ID: runId };
  const cwd = notedDirectory(project, runId) ?? project.root;
  if (shell) return { env: { ...withDotEnv(project, shell), ...own }, cwd };
  if (!seal) {
    return { env: { ...withDotEnv(project, workerEnv), ...own }, cwd: recallDirectory(project, runId) ?? project.root };
  }
  const sealed = { ...lastingIn(seal), ...variablesIn(seal.machine, (name) => referred.includes(name)), ...values };
  const desktop = variablesIn(workerEnv, (name) => isOfDesktop(name) && !referred.includes(name));
  const env = seal.lentTo ? withoutShell(project, sealed) : withDotEnv(project, { ...desktop, ...sealed });
  for (const name of lostIn(project, found)) delete env[name];
  return { env: { ...env, ...own }, cwd };
}

/** `.env` over what is lent, over the machine's own settings. As in a shell, `.env` cannot move PATH or HOME. */
function withoutShell(project: Project, loan: Variables): Variables {
  const base = { ...variablesIn(workerEnv, (name) => isOfMachine(name) || isProxy(name)), ...ownLoan, ...loan };
  const fixed = variablesIn(base, (name) => name === 'PATH' || name === 'HOME');
  return { ...base, ...withDotEnv(project, fixed) };
}

/** A version manager may have put a folder on PATH that did not outlast the reboot, so the worker's folders follow. */
function lastingIn({ machine }: Seal): Variables {
  const lasting = variablesIn(machine, (name) => !isOfDesktop(name));
  if (!lasting.PATH || !workerEnv.PATH) return lasting;
  return { ...lasting, PATH: [...new Set(`${lasting.PATH}:${workerEnv.PATH}`.split(':'))].join(':') };
}

/** What a run that has no shell would be given now. */
export async function environmentWithoutShell(project: Project): Promise<Variables> {
  const { lent } = (await ask(project, 'getLaunch', { runId: '' })) ?? {};
  return withoutShell(project, ownLoan ?? lent ?? {});
}
