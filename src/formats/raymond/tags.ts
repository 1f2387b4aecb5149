const LOCAL_TAGS = ['goto', 'reset', 'call', 'function', 'fork'];
const WORKFLOW_TAGS = ['call-workflow', 'function-workflow', 'fork-workflow', 'reset-workflow'];

/** `<print>` is no transition: its text is shown as it comes. */
export const PRINT_TAG = 'print';

const OPENING = new RegExp(`<(${[...LOCAL_TAGS, ...WORKFLOW_TAGS].join('|')}|result|ask|await)(\\s[^>]*)?>`, 'g');
const ATTRIBUTE = /\b(\w+)=(?:"([^"]*)"|'([^']*)')/g;

/** A transition, as a state emits it or its frontmatter allows it. */
export type Tag = {
  name: string;
  /** A target, trimmed; or a payload or a question, as it was written. */
  body: string;
  attributes: Record<string, string>;
};

export const targetsState = ({ name }: Tag) => LOCAL_TAGS.includes(name);
export const targetsWorkflow = ({ name }: Tag) => WORKFLOW_TAGS.includes(name);
export const isFork = ({ name }: Tag) => name === 'fork' || name === 'fork-workflow';
export const isReset = ({ name }: Tag) => name === 'reset' || name === 'reset-workflow';
export const isCall = ({ name }: Tag) => /^(call|function)(-workflow)?$/.test(name);

export const modernName = (name: string) => (name === 'await' ? 'ask' : name);

/** The attributes of this tag that name a state in the emitting agent's own scope. */
export function stateAttributesOf(tag: Tag): string[] {
  if (isCall(tag)) return ['return'];
  if (isFork(tag)) return ['next'];
  return tag.name === 'ask' ? ['next', 'timeout_next'] : [];
}

/** Every transition tag that is closed, those inside a code fence or another tag too. */
export function findTags(output: string): Tag[] {
  const tags: Tag[] = [];
  const unclosed = new Set<string>();
  // Nothing past the last ">" can count, and a search there would be quadratic.
  const text = output.slice(0, output.lastIndexOf('>') + 1);
  for (const { 0: opening, 1: name = '', 2: written = '', index } of text.matchAll(OPENING)) {
    const start = index + opening.length;
    const end = unclosed.has(name) ? -1 : text.indexOf(`</${name}>`, start);
    if (end < 0) {
      unclosed.add(name);
      continue;
    }
    const pairs = [...written.matchAll(ATTRIBUTE)].map(([, key, double, single]) => [key, double ?? single]);
    const tag = { name: modernName(name), body: text.slice(start, end), attributes: Object.fromEntries(pairs) };
    tags.push(targetsState(tag) || targetsWorkflow(tag) ? { ...tag, body: tag.body.trim() } : tag);
  }
  return tags;
}

export function tagText({ name, body, attributes }: Tag): string {
  const quoted = (value: string) => (value.includes('"') ? `'${value}'` : `"${value}"`);
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}=${quoted(value)}`);
  return `<${name}${written.join('')}>${body}</${name}>`;
}
