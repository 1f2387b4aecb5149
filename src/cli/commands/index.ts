import type { Command } from 'commander';
import { registerInspect, registerLogin, registerSetupChrome } from './browser.ts';
import { registerDelete, registerNew, registerValidate } from './definition-files.ts';
import { registerDoctor } from './doctor.ts';
import { registerDrill } from './drill.ts';
import { registerAuto, registerCycles } from './flows.ts';
import { registerGen, registerSum } from './generate.ts';
import { registerAnswer, registerApprove, registerInbox, registerReject, registerSupply } from './inbox.ts';
import { registerInit } from './init.ts';
import { registerItems } from './items.ts';
import { registerImport, registerLedger } from './ledger.ts';
import { registerMcp } from './mcp.ts';
import { registerNotify } from './notify.ts';
import { registerRecord } from './record.ts';
import { registerResolve } from './resolve.ts';
import {
  registerReset,
  registerRetry,
  registerRun,
  registerSignal,
  registerStart,
  registerStop,
  registerWait,
} from './run.ts';
import { registerSchedule } from './schedule.ts';
import { registerDaemon, registerOrchestrate, registerRunDue } from './starters.ts';
import {
  registerGraph,
  registerHistory,
  registerList,
  registerLogs,
  registerShow,
  registerStatus,
  registerSummary,
} from './status.ts';
import { registerUi } from './ui.ts';
import { registerDown, registerUp, registerWorker } from './up.ts';

/**
 * The commands, under the headings of `--help`. Every call loads all of these files, so a command imports what is
 * slow to load (Temporal, the formats, the worker) inside its action.
 */
export const COMMANDS: Record<string, ((program: Command) => void)[]> = {
  Run: [
    registerRun,
    registerStart,
    registerWait,
    registerRetry,
    registerOrchestrate,
    registerStop,
    registerReset,
    registerSignal,
  ],
  Repeat: [registerSchedule, registerDaemon, registerRunDue],
  Look: [
    registerList,
    registerStatus,
    registerHistory,
    registerSummary,
    registerLogs,
    registerItems,
    registerShow,
    registerGraph,
    registerUi,
  ],
  Settle: [
    registerInbox,
    registerApprove,
    registerReject,
    registerAnswer,
    registerSupply,
    registerResolve,
    registerLedger,
  ],
  Write: [
    registerRecord,
    registerNew,
    registerInspect,
    registerGen,
    registerSum,
    registerValidate,
    registerCycles,
    registerAuto,
    registerDrill,
    registerDelete,
  ],
  Agents: [registerMcp],
  'Set up': [
    registerInit,
    registerImport,
    registerUp,
    registerDown,
    registerDoctor,
    registerWorker,
    registerSetupChrome,
    registerLogin,
    registerNotify,
  ],
};
