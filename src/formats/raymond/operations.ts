import type { AgentDefaults } from '../../protocol/agent.ts';
import type { Usage } from '../../protocol/usage.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import type { Agent, Question } from './agent.ts';
import type { Policy } from './frontmatter.ts';
import type { Failure, Reply } from './prompt-state.ts';
import type { Settings } from './settings.ts';

/** What a Raymond plan gives its activity, by the name of the operation. */
export interface Operations {
  /** Yields the `Settings`. The run's id makes a retry read them afresh. */
  settings: { scope: string; runId: string; config: ValueMap; flags: Nullable<AgentDefaults> };
  /** Yields the main agent's first `Move`. */
  begin: { scope: string; state: string; input: Value; config: ValueMap };
  /** Yields a `PlanPart` with the agent's state. */
  load: { agent: Agent };
  /** Runs the script, and yields a `Move`. */
  script: AtState;
  /** Yields a `Prompt`, or the `failure` to read it. */
  prompt: AtState;
  /** Yields a `Move`. */
  reply: AtState & { policy: Policy | null; reply: Reply | null; failure: Failure | null; spent: Usage };
  /** Yields a `Move`. */
  answer: { agent: Agent; question: Question; answer: string | null };
  /** Yields the words for having gone over the budget, or null. */
  finish: { settings: Settings; spent: Usage };
}

interface AtState {
  agent: Agent;
  settings: Settings;
}

type Nullable<T> = { [Key in keyof T]-?: Exclude<T[Key], undefined> | null };
