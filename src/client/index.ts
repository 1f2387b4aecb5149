export type * from '../project/catalog/plugins/plugin-types.ts';
export type { AgentDefaults, Role } from '../protocol/agent.ts';
export type { Intervention, Observer, Tool, ToolContext, TurnContext } from '../protocol/agent-plugins.ts';
export { type ErrorCode, PawlError } from '../protocol/errors.ts';
export type {
  BranchStep,
  CompleteStep,
  DialogComponent,
  DialogStep,
  ErrorStep,
  FlowAnswer,
  FlowComponent,
  FlowDocument,
  FlowMatch,
  FlowStep,
  LogicComponent,
  LogicStep,
} from '../protocol/flow.ts';
export type { Graph, GraphEdge, GraphNode } from '../protocol/graph.ts';
export type { AnswerFile, QuestionFiles } from '../protocol/question-files.ts';
export type { Repair, TargetChange } from '../protocol/repair.ts';
export type { InboxItem, LogEntry, RunProgress, RunReason, RunRecord, RunStatus } from '../protocol/run.ts';
export type { ItemState, RunItem } from '../protocol/run-item.ts';
export type { BatchResult, BatchState, DaemonState, RunOutcome } from '../protocol/starters.ts';
export type { StepState, StepVisit } from '../protocol/step-visit.ts';
export type { Budget, Usage } from '../protocol/usage.ts';
export type { Value, ValueMap } from '../protocol/value.ts';
export type * from './browser/inspect/types.ts';
export type * from './doubts/types.ts';
export type { FlowBridge } from './flows/flow-sessions.ts';
export type { Flows } from './flows/flows.ts';
export type * from './flows/types.ts';
export type { Forecast } from './forecast.ts';
export type { ProjectImport } from './ledger/import-locoagent.ts';
export type { LedgerExport } from './ledger/ledger-file.ts';
export type * from './ledger/types.ts';
export { type Ledger, Pawl } from './pawl.ts';
export type { ItemsOptions, ItemsPage } from './runs/items.ts';
export type { RetryOptions } from './runs/start-run.ts';
export type { StepsOptions, StepsPage } from './runs/steps.ts';
export type * from './triggers/schedules/types.ts';
export type * from './triggers/starters/types.ts';
export type * from './types.ts';
