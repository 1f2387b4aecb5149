import type { PipelineNode } from '../../formats/pipeline/schema.ts';
import type { AgentResult } from '../../protocol/agent.ts';
import { parseExactly } from '../../protocol/exact-json.ts';
import { isMap, type ValueMap } from '../../protocol/value.ts';

/** What a model's reply writes to the state. It can write no field but the node's `output_fields`. */
export function replyPatch(node: PipelineNode, reply: AgentResult, rescue: AgentResult | null): ValueMap {
  const { text } = rescue ?? reply;
  const fields = node.output_fields?.length ? node.output_fields : ['output'];
  if (!node.agent_loop) return fieldsIn(text, fields);
  // A model is never asked for these, and cannot claim them.
  const facts: ValueMap = {
    final_answer: text,
    final_content: text,
    answer_status: rescue ? 'rescued' : reply.complete ? 'complete' : 'incomplete',
    stopped_by: reply.stoppedBy,
    turns_used: reply.turns + (rescue?.turns ?? 0),
    tool_calls_count: reply.toolCalls,
  };
  const asked = fields.filter((field) => !Object.hasOwn(facts, field));
  return { ...fieldsIn(text, asked), ...pick(facts, fields) };
}

/** Those of `fields` that the JSON in the text has. If it has none of them, the whole text is the first field. */
function fieldsIn(text: string, fields: string[]): ValueMap {
  const found = pick(objectIn(text), fields);
  const [first] = fields;
  return first === undefined || Object.keys(found).length > 0 ? found : { [first]: text };
}

function objectIn(text: string): ValueMap {
  try {
    const parsed = parseExactly(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
    return isMap(parsed) ? parsed : {};
  } catch {
    return {};
  }
}

const pick = (map: ValueMap, fields: string[]) =>
  Object.fromEntries(Object.entries(map).filter(([field]) => fields.includes(field)));
