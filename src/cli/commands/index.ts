import type { Command } from 'commander';
import { register as answer } from './answer.ts';
import { register as approve } from './approve.ts';
import { register as auto } from './auto.ts';
import { register as cycles } from './cycles.ts';
import { register as daemon } from './daemon.ts';
import { register as remove } from './delete.ts';
import { register as doctor } from './doctor.ts';
import { register as down } from './down.ts';
import { register as drill } from './drill.ts';
import { register as gen } from './gen.ts';
import { register as graph } from './graph.ts';
import { register as history } from './history.ts';
import { register as importProject } from './import.ts';
import { register as inbox } from './inbox.ts';
import { register as init } from './init.ts';
import { register as ledger } from './ledger.ts';
import { register as list } from './list.ts';
import { register as login } from './login.ts';
import { register as logs } from './logs.ts';
import { register as mcp } from './mcp.ts';
import { register as create } from './new.ts';
import { register as orchestrate } from './orchestrate.ts';
import { register as reject } from './reject.ts';
import { register as reset } from './reset.ts';
import { register as resolve } from './resolve.ts';
import { register as retry } from './retry.ts';
import { register as run } from './run.ts';
import { register as runDue } from './run-due.ts';
import { register as schedule } from './schedule.ts';
import { register as setupChrome } from './setup-chrome.ts';
import { register as show } from './show.ts';
import { register as signal } from './signal.ts';
import { register as start } from './start.ts';
import { register as status } from './status.ts';
import { register as stop } from './stop.ts';
import { register as sum } from './sum.ts';
import { register as summary } from './summary.ts';
import { register as supply } from './supply.ts';
import { register as ui } from './ui.ts';
import { register as up } from './up.ts';
import { register as validate } from './validate.ts';
import { register as wait } from './wait.ts';
import { register as worker } from './worker.ts';

/**
 * Under the headings of `--help`. Every call loads all of these files, so a command imports what is slow to load
 * (Temporal, the formats, the worker) inside its action.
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
