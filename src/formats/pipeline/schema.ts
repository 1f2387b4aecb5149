import { z } from 'zod';
import type { Role } from '../../protocol/agent.ts';
import { definitionId, header } from '../native/schema/definition.ts';
import { filledText, fixedDuration, positiveInteger, text, valueMap } from '../native/schema/values.ts';

// Keys are spelt as FrontierAgent spells them, and take null for "not set" as its dumps do.

export const END = '__END__';

const optional = <T extends z.ZodType>(schema: T, description: string) => schema.nullish().describe(description);
const names = z.array(filledText);
const seconds = z.number().positive('a number of seconds above 0');
const fromZero = z.int('a whole number').min(0, 'a whole number');

const role = z.strictObject({
  role_id: filledText.describe('The name that nodes and `agent` steps use.'),
  system_prompt: optional(text, "The role's instructions."),
  allowed_tools: optional(names, 'The only tools that it may ever call. Default: none.'),
  model: optional(filledText, 'Default: OPENAI_MODEL.'),
  temperature: optional(z.number().min(0), "Default: 0.3; null for the model's own."),
  max_tokens: optional(positiveInteger, "The most tokens of one reply. Default: 4096; null for the model's own."),
  enable_skills: optional(z.literal(false, 'false, as pawl has no skills'), 'Leave it out.'),
  display_name: optional(text, 'A title for readers.'),
  description: optional(text, 'Tells a coordinator what the role is for.'),
  color: optional(text, 'Not used.'),
  icon: optional(text, 'Not used.'),
  metadata: optional(valueMap, 'Not used.'),
});

const contextPolicy = z.strictObject({
  include_fields: optional(names, 'The fields of the state that it sees. Default: all.'),
  inject_fields: optional(names, 'Added to `include_fields`.'),
  filter_fn: optional(filledText, "A plugin's filter, which decides in place of both lists."),
});

export const executionPolicy = z.strictObject({
  allow_tools: optional(names, "Keeps only these of the role's tools."),
  deny_tools: optional(names, 'Takes these tools away.'),
  deny_tool_prefixes: optional(names, 'Takes away the tools whose names begin so.'),
});

const compression = z.strictObject({
  enabled: optional(z.boolean(), 'Default: true.'),
  threshold: optional(positiveInteger, 'The tokens past which the conversation is compacted. Default: 80000.'),
  keep_recent: optional(positiveInteger, 'The messages that compaction leaves as they are. Default: 6.'),
  max_field_tokens: optional(z.record(text, positiveInteger), 'Cuts these fields, at 3 characters a token.'),
});

const subAgent = z.strictObject({
  role_id: filledText.describe("The sub-agent's role."),
  context_policy: optional(contextPolicy, "What it is told of the node's own view of the state. Default: nothing."),
  max_turns: optional(positiveInteger, 'Default: 8.'),
  budget_fraction: optional(z.number().positive().max(1), "One task's share of the token budget. Default: 0.1."),
});

const observer = z.union(
  [filledText, z.strictObject({ name: filledText, options: valueMap.optional() })],
  'a name or {name, options}',
);

const agentLoop = z.strictObject({
  max_turns: optional(positiveInteger, 'Default: 50.'),
  max_tool_calls_per_turn: optional(positiveInteger, 'Default: 5.'),
  max_parallel: optional(positiveInteger, 'Sub-agents at a time. Default: 3.'),
  observers: optional(z.array(observer), 'Shipped or registered observers, in the order in which they run.'),
  rescue_prompt: optional(filledText, 'Asked once, without tools, if the loop ends without an answer.'),
  loop_policy: optional(
    z.strictObject({
      no_tool_behavior: optional(z.enum(['stop', 'nudge']), 'What a reply without a tool call does. Default: stop.'),
      no_tool_nudge_message: optional(filledText, 'The words of the nudge.'),
      terminal_tool_names: optional(names, 'A call of one of these ends the loop. Default: submit_report.'),
    }),
    'How the loop ends.',
  ),
  no_tool_max_retries: optional(positiveInteger, 'With `nudge`, the replies in a row that end the loop. Default: 2.'),
  tool_timeout: optional(seconds, 'Default: 120.'),
  tool_result_max_chars: optional(positiveInteger, 'Default: 50000.'),
  llm_timeout: optional(seconds, 'For one request. Default: 180.'),
  logical_call_timeout_s: optional(seconds, 'For one turn, with its retries.'),
  first_chunk_timeout: optional(seconds, 'How long the model may be silent.'),
  reasoning_only_timeout_s: optional(seconds, 'How long the model may do nothing but reason.'),
  reasoning_only_max_tokens: optional(positiveInteger, 'The same, in tokens.'),
  max_llm_retries: optional(fromZero, 'Default: 5.'),
  retry_wait_fixed: optional(seconds, 'Default: a wait that doubles.'),
  truncation_max_continuations: optional(fromZero, 'How often a reply that was cut off is continued. Default: 2.'),
  compactor: optional(z.enum(['slice', 'keep-last', 'summary', 'tiered']), 'Default: slice.'),
  context_token_limit: optional(positiveInteger, 'The tokens past which it compacts. Default: 120000.'),
  compact_after_turns: optional(positiveInteger, 'It also compacts each time that this many turns have passed.'),
  keep_recent: optional(positiveInteger, 'The messages that compaction leaves as they are. Default: 16.'),
  context_overflow_guard: optional(z.boolean(), 'End the loop rather than go past `max_context_length`.'),
  max_context_length: optional(positiveInteger, 'Default: 262144.'),
  max_completion_tokens: optional(positiveInteger, "In place of the role's `max_tokens`."),
});

const pipelineNode = z.strictObject({
  node_id: text
    .regex(/^(?!__)[\w-]+$/, 'a name of letters, digits, _ and - that does not start with __')
    .describe('The name that transitions use.'),
  display_label: optional(text, 'What a graph calls it.'),
  role_id: optional(filledText, 'The role that it speaks in.'),
  node_function: optional(filledText, "A plugin's node function."),
  prompt_template: optional(text, 'A Jinja template over the state.'),
  agent_loop: optional(agentLoop, "Gives the prompt to an agent with the role's tools; {} for the defaults."),
  context_policy: optional(contextPolicy, 'What it sees of the state.'),
  output_fields: optional(names, 'The only fields of the state that it may write.'),
  execution_policy: optional(executionPolicy, "Narrows the role's tools."),
  compression: optional(compression, 'Keeps its input and its conversation small.'),
  sub_agent_profiles: optional(z.record(text, subAgent), 'Whom the tool `delegate` can give tasks, by name.'),
  llm: optional(z.enum(['llm', 'report_llm']), "The profile's section that chooses its model. Default: llm."),
  timeout: optional(fixedDuration, 'How long it may take. Default: 10m for a function, else no limit.'),
  read_only: optional(z.boolean(), 'Its function changes nothing, so it also runs in a dry run.'),
  idempotent: optional(z.boolean(), "Its function, or its agent's calls, may be repeated after being cut off."),
  on_error: optional(z.enum(['fail', 'continue']), 'With `continue`, a failure writes nothing and is a warning.'),
  metadata: optional(z.looseObject({ max_retries: fromZero.nullish() }), '`max_retries` tries a failed node again.'),
});

const transition = z.strictObject({
  from_phase: filledText.describe('A node.'),
  to_phase: filledText.describe(`A node, or ${END}.`),
  condition: optional(filledText, 'A plugin\'s router, or one "{{ expression }}" over `state` and `profile`.'),
});

const { id: _, ...shared } = header;

export const pipelineDefinition = z.strictObject({
  ...shared,
  pipeline_id: definitionId.optional().describe("The name that commands and `call` use. Default: the file's name."),
  entry_point: filledText.describe('The node that runs first.'),
  nodes: z.array(pipelineNode).min(1).describe('The nodes of the graph.'),
  transitions: optional(z.array(transition), 'The edges of the graph. A node without one ends the run.'),
  terminal_nodes: optional(names, 'The nodes at which a run is meant to end.'),
  agent_definitions: optional(z.array(role), 'Its roles.'),
  required_roles: optional(names, 'Roles that must exist.'),
  reducers: optional(z.record(text, filledText), "By field: append, merge, sum or a plugin's reducer."),
  state_type: optional(z.null('left out'), 'Name each field\'s reducer under "reducers".'),
  execution_policy: optional(executionPolicy, 'Narrows the tools of every node and sub-agent.'),
  metadata: optional(valueMap, "Defaults for the state's `metadata`, such as `profile`."),
});

export type PipelineDefinition = z.infer<typeof pipelineDefinition>;
export type PipelineNode = z.infer<typeof pipelineNode>;
export type ContextPolicy = z.infer<typeof contextPolicy>;
export type ExecutionPolicy = z.infer<typeof executionPolicy>;
export type Transition = z.infer<typeof transition>;

export function roleOf(written: z.infer<typeof role>): Role {
  const { role_id, system_prompt, allowed_tools, model, temperature = 0.3, max_tokens = 4096 } = written;
  return {
    name: role_id,
    tools: allowed_tools ?? [],
    ...(system_prompt && { system: system_prompt }),
    ...(model && { model }),
    ...(temperature !== null && { temperature }),
    ...(max_tokens !== null && { maxTokens: max_tokens }),
  };
}
