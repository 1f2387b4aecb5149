import type { Command } from 'commander';
import { register as answer } from './answer.ts';
import { registerOrchestrate as orchestrate, registerRunDue as runDue } from './batches.ts';
import { registerLogin as login, registerSetupChrome as setupChrome } from './browser.ts';
import { register as daemon } from './daemon.ts';
import { registerNew as create, registerDelete as remove } from './definition-files.ts';
import { register as doctor } from './doctor.ts';
import { register as drill } from './drill.ts';
import { registerAuto as auto, registerCycles as cycles } from './flows.ts';
import { registerGen as gen, registerSum as sum } from './generate.ts';
import { register as graph } from './graph.ts';
import {
  registerApprove as approve,
  registerInbox as inbox,
  registerReject as reject,
  registerSupply as supply,
} from './inbox.ts';
import { register as init } from './init.ts';
import { registerImport as importProject, registerLedger as ledger } from './ledger.ts';
import { register as logs } from './logs.ts';
import { register as mcp } from './mcp.ts';
import { register as resolve } from './resolve.ts';
import { registerRetry as retry, registerRun as run, registerStart as start, registerWait as wait } from './run.ts';
import { register as schedule } from './schedule.ts';
import { register as show } from './show.ts';
import {
  registerHistory as history,
  registerList as list,
  registerStatus as status,
  registerSummary as summary,
} from './status.ts';
import { registerReset as reset, registerSignal as signal, registerStop as stop } from './stop.ts';
import { register as ui } from './ui.ts';
import { registerDown as down, registerUp as up } from './up.ts';
import { registerValidate as validate } from './validate.ts';
import { register as worker } from './worker.ts';

/**
 * The commands, under the headings of `--help`. Every call loads all of these files, so a command imports what is
 * slow to load (Temporal, the formats, the worker) inside its action.
 */
export const COMMANDS: Record<string, ((program: Command) => void)[]> = {
  Run: [run, start, wait, retry, orchestrate, stop, reset, signal],
  Repeat: [schedule, daemon, runDue],
  Look: [list, status, history, summary, logs, show, graph, ui],
  Settle: [inbox, approve, reject, answer, supply, resolve, ledger],
  Write: [create, gen, sum, validate, cycles, auto, drill, remove],
  Agents: [mcp],
  'Set up': [init, importProject, up, down, doctor, worker, setupChrome, login],
};
