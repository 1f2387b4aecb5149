import { clip } from '../../protocol/clip.ts';
import { type Agent, expand } from './agent.ts';
import { Fault } from './fault.ts';
import { allows, implicitTag, type Policy } from './frontmatter.ts';
import { isPrompt, resolveState, type Scope } from './scope.ts';
import { findTags, isFork, stateAttributesOf, type Tag, tagText, targetsState, targetsWorkflow } from './tags.ts';

/**
 * The transition that a state's output asks for, with its state names resolved: one tag, or several forks that all
 * have the same `next`.
 *
 * @throws Fault
 */
export function readOutput(output: string, policy: Policy, agent: Agent, scope: Scope): Tag[] {
  const implicit = implicitTag(policy);
  const emitted = implicit && policy.force_implicit ? [] : findTags(output);
  if (implicit && emitted.length === 0) return [resolved(withInputExpanded(implicit, agent), scope)];
  if (emitted.length === 0) throw noTag(agent.state, policy);
  if (emitted.length > 1 && !emitted.some(isFork)) {
    throw new Fault(
      `The output of ${agent.state} has ${emitted.length} transition tags, but may have only one.`,
      'remind',
    );
  }

  const written = emitted.map((tag) => (targetsWorkflow(tag) ? withInputExpanded(tag, agent) : tag));
  const tags = written.length > 1 ? joinForks(written, scope) : written.map((tag) => resolved(tag, scope));
  const refused = tags.find((tag) => !allows(policy, tag, scope)) ?? strayContinuation(written, policy, scope);
  if (refused) throw new Fault(`${agent.state} does not allow ${clip(tagText(refused), 200)}.`, 'remind');
  return tags;
}

function noTag(state: string, policy: Policy): Fault {
  const problem = `The output of ${state} has no transition tag.`;
  // The model is sent this, with a list of the tags.
  if (policy.allowed_transitions.length > 0) return new Fault(problem, 'remind');
  const advice = isPrompt(state) ? 'Tell the model to end with one' : 'Have the script print one';
  return new Fault(`${problem} ${advice}, such as <goto>NEXT</goto> or <result>done</result>.`, 'remind');
}

function withInputExpanded(tag: Tag, agent: Agent): Tag {
  const { input } = tag.attributes;
  return input === undefined ? tag : { ...tag, attributes: { ...tag.attributes, input: expand(input, agent) } };
}

function resolved(tag: Tag, scope: Scope): Tag {
  if (targetsWorkflow(tag) && tag.body === '') throw new Fault(`<${tag.name}> names no workflow.`);
  const body = targetsState(tag) ? resolveState(scope, tag.body) : tag.body;
  const attributes = { ...tag.attributes };
  for (const key of stateAttributesOf(tag)) {
    const name = attributes[key]?.trim();
    if (name) attributes[key] = resolveState(scope, name);
    else delete attributes[key];
  }
  return { name: tag.name, body, attributes };
}

function joinForks(written: Tag[], scope: Scope): Tag[] {
  const others = written.filter((tag) => !isFork(tag));
  if (others.length > 1 || others.some(({ name }) => name !== 'goto')) {
    const found = others.map(({ name }) => `<${name}>`).join(', ');
    throw new Fault(`Forks may share an output only with one <goto>, but this one also has ${found}.`, 'pause');
  }
  const tags = written.map((tag) => resolved(tag, scope));
  const [next, ...rivals] = new Set(tags.flatMap((tag) => (isFork(tag) ? (tag.attributes.next ?? []) : tag.body)));
  if (next === undefined)
    throw new Fault('No fork says where its parent goes on. Add next="STATE" or a <goto>.', 'pause');
  if (rivals.length > 0) {
    throw new Fault(`The forks disagree on where their parent goes on: ${[next, ...rivals].join(', ')}.`, 'pause');
  }
  return tags.filter(isFork).map((fork) => ({ ...fork, attributes: { ...fork.attributes, next } }));
}

/** A `goto` beside forks must be allowed itself, or be the `next` of an allowed fork. */
function strayContinuation(written: Tag[], policy: Policy, scope: Scope): Tag | undefined {
  const goto = written.length > 1 ? written.find(({ name }) => name === 'goto') : undefined;
  if (!goto) return undefined;
  const asGotos = policy.allowed_transitions.map((entry) =>
    entry.tag.startsWith('fork') && entry.next ? { tag: 'goto', target: entry.next } : entry,
  );
  return allows({ allowed_transitions: asGotos }, resolved(goto, scope), scope) ? undefined : goto;
}
