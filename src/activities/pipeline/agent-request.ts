import { z } from 'zod';
import type { CompiledNode, Progress } from '../../formats/pipeline/operations.ts';
import type { Profile } from '../../formats/pipeline/profile.ts';
import { renderPrompt } from '../../formats/pipeline/prompt-template.ts';
import { type ExecutionPolicy, executionPolicy, type PipelineNode } from '../../formats/pipeline/schema.ts';
import type {
  AgentRequest,
  AgentSettings,
  CompactionSettings,
  LoopSettings,
  Role,
  SubAgent,
} from '../../protocol/agent.ts';
import { messageOf } from '../../protocol/errors.ts';
import { isMap, mergeDeep, type ValueMap } from '../../protocol/value.ts';
import { parseInput, type StepContext, StepError } from '../step-runner.ts';
import { fillProfile, publicProfile } from './fill-profile.ts';
import { applyPolicy, viewOf } from './node-state.ts';

type Tuning = NonNullable<Profile['agent']>;
type Policy = ExecutionPolicy | null | undefined;

const runPolicy = z.object({ metadata: z.object({ execution_policy: executionPolicy.nullish() }) });

/** What a prompt or agent node asks of the agent step. The more particular setting wins: role, node, profile, run. */
export async function agentRequest(node: CompiledNode, progress: Progress, model: string | null, context: StepContext) {
  const { spec } = node;
  const profile = fillProfile(progress.profile, context.env);
  const view = await viewOf(spec, progress.state, context);
  const prompt = render(spec, { profile: publicProfile(progress.profile, profile), ...view });
  const asked = { prompt, ...modelSettings(spec, progress, profile, model), backend: 'builtin' } satisfies AgentRequest;
  const role = spec.role_id ? roleIn(node, spec.role_id) : undefined;
  if (!spec.agent_loop || !role) return { request: { ...asked, role, tools: [], maxTurns: 1 }, warnings: [] };

  const { agent_loop: loop, sub_agent_profiles: helpers } = spec;
  const tuning = profile.agent ?? {};
  const policies = [node.policy, progress.policy];
  const warnings: string[] = [];
  const narrow = (of: Role, listedTools: string[] | null | undefined, own?: Policy) => {
    const foreign = listedTools?.filter((tool) => !of.tools.includes(tool)) ?? [];
    for (const tool of foreign) warnings.push(`The profile lists "${tool}", but the role "${of.name}" may not use it.`);
    return toolsOf(of, [{ allow_tools: listedTools }, own, ...policies]);
  };
  const compaction = compactionOf(spec, tuning);

  const subAgents: Record<string, SubAgent> = {};
  for (const [name, helper] of Object.entries(helpers ?? {})) {
    const { role_id, context_policy, max_turns, budget_fraction } = helper;
    const subRole = roleIn(node, role_id);
    const told = context_policy && (await applyPolicy(context_policy, view, context));
    const tools = narrow(subRole, tuning.sub_agent_tools);
    subAgents[name] = {
      role: subRole,
      description: node.roles[role_id]?.description,
      system: told ? `What is known of the whole job, as JSON:\n${JSON.stringify(told)}` : undefined,
      ...tools,
      temperature: asked.temperature,
      maxTokens: asked.maxTokens,
      maxTurns: tuning.sub_max_turns ?? max_turns ?? 8,
      tokens: Math.max(1, Math.floor(node.tokens * (budget_fraction ?? 0.1))),
      loop: { ...timeoutsOf(spec, tuning), noTool: tools.tools.includes('submit_report') ? 'nudge' : 'stop' },
      observers: loop.observers ?? undefined,
      compaction,
    };
  }

  const mayBeIncomplete = loop.rescue_prompt || spec.output_fields?.includes('answer_status');
  const request: AgentRequest = {
    ...asked,
    role,
    ...narrow(role, (helpers && tuning.main_agent_tools) ?? tuning.agent_tools, spec.execution_policy),
    maxTurns: tuning.main_max_turns ?? loop.max_turns ?? undefined,
    loop: loopOf(spec, tuning),
    observers: loop.observers ?? undefined,
    compaction,
    subAgents: helpers ? subAgents : undefined,
    maxParallel: loop.max_parallel ?? undefined,
    ifIncomplete: mayBeIncomplete ? 'return' : 'fail',
  };
  return { request, warnings };
}

export const policyOfRun = (state: ValueMap) => parseInput(runPolicy, state).metadata.execution_policy ?? null;

function render({ prompt_template }: PipelineNode, fields: ValueMap): string {
  try {
    const prompt = renderPrompt(prompt_template ?? '', fields);
    if (prompt.trim() === '') throw new Error('It came out empty. Is a field missing from the state or the policy?');
    return prompt;
  } catch (cause) {
    throw new StepError(`Its prompt_template failed: ${messageOf(cause)}`, { code: 'permanent' }, { cause });
  }
}

function roleIn({ roles }: CompiledNode, name: string): Role {
  const { description: _, ...role } = roles[name] ?? { name, tools: [] };
  return role;
}

/** Each policy can only take tools away, so an empty list leaves none. */
function toolsOf(role: Role, policies: Policy[]) {
  const allowed = (tool: string) => policies.every((policy) => policy?.allow_tools?.includes(tool) ?? true);
  const denyTools = policies.flatMap((policy) => [
    ...(policy?.deny_tools ?? []),
    ...(policy?.deny_tool_prefixes ?? []).map((prefix) => `${prefix}*`),
  ]);
  return { tools: role.tools.filter(allowed), denyTools };
}

function modelSettings(spec: PipelineNode, progress: Progress, profile: Profile, model: string | null): AgentSettings {
  const sections = ['llm', spec.llm ?? 'llm'] as const;
  const settings = sections.map((section) => profile[section] ?? {});
  const pick = <Key extends keyof (typeof settings)[number]>(key: Key) => settings[1]?.[key] ?? settings[0]?.[key];
  const givenBodies = sections.map((section) => progress.profile.given[section]).filter(isMap);
  const bodies = givenBodies.map(({ extra_body }) => extra_body).filter(isMap);
  return {
    model: model ?? pick('model'),
    temperature: pick('temperature'),
    maxTokens: pick('max_tokens') ?? spec.agent_loop?.max_completion_tokens ?? undefined,
    endpoint: { topP: pick('top_p'), extraBody: bodies.length > 0 ? bodies.reduce(mergeDeep) : undefined },
  };
}

const ms = (seconds: number | null | undefined) => (seconds ? Math.ceil(seconds * 1000) : undefined);

function timeoutsOf({ agent_loop: loop }: PipelineNode, tuning: Tuning): LoopSettings {
  return {
    toolTimeoutMs: ms(tuning.tool_timeout_s ?? loop?.tool_timeout),
    llmTimeoutMs: ms(tuning.llm_timeout_s ?? loop?.llm_timeout),
    turnTimeoutMs: ms(loop?.logical_call_timeout_s),
    firstChunkTimeoutMs: ms(loop?.first_chunk_timeout),
    reasoningOnlyTimeoutMs: ms(loop?.reasoning_only_timeout_s),
    retryWaitMs: ms(loop?.retry_wait_fixed),
    maxLlmRetries: loop?.max_llm_retries ?? undefined,
  };
}

function loopOf(spec: PipelineNode, tuning: Tuning): LoopSettings {
  const loop = spec.agent_loop ?? {};
  return {
    ...timeoutsOf(spec, tuning),
    noTool: loop.loop_policy?.no_tool_behavior ?? undefined,
    nudge: loop.loop_policy?.no_tool_nudge_message ?? undefined,
    terminalTools: loop.loop_policy?.terminal_tool_names ?? undefined,
    noToolLimit: loop.no_tool_max_retries ?? undefined,
    maxToolCallsPerTurn: loop.max_tool_calls_per_turn ?? undefined,
    toolResultMaxChars: loop.tool_result_max_chars ?? undefined,
    reasoningOnlyMaxTokens: loop.reasoning_only_max_tokens ?? undefined,
    maxContinuations: loop.truncation_max_continuations ?? undefined,
    maxContextTokens: loop.context_overflow_guard ? (loop.max_context_length ?? 262_144) : undefined,
  };
}

function compactionOf({ agent_loop: loop, compression }: PipelineNode, tuning: Tuning): CompactionSettings {
  const chosen = tuning.context_compaction;
  if (!chosen && compression?.enabled === false) return { strategy: 'keep-last', keepResults: -1 };
  const own = compression && { threshold: compression.threshold ?? 80_000, recent: compression.keep_recent ?? 6 };
  return {
    strategy: chosen === 'off' ? 'keep-last' : (chosen ?? loop?.compactor ?? undefined),
    maxTokens: tuning.max_len ?? own?.threshold ?? loop?.context_token_limit ?? undefined,
    everyTurns: loop?.compact_after_turns ?? undefined,
    keepRecent: own?.recent ?? loop?.keep_recent ?? undefined,
    keepResults: tuning.keep_last_k,
    spill: tuning.compaction_spill,
  };
}
