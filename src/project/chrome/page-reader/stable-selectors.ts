/* CSS that holds what an author named, and nothing that a build, a counter or the element's state made. */

const PLAIN_NAME = /^[a-z][\w-]{1,59}$/i;
/** Numbers, hashes, and what frameworks and style libraries put in front of theirs. */
const GENERATED =
  /\d{2}|\d$|\d[a-z]|^(css|sc|jsx|svelte|ng|r|radix|react|headlessui|mui|ember)-|^_|__[a-z]*[A-Z]\w*$|--[a-z]*[A-Z]\w*$/;
/** Random letters change their case more often than words do. */
const RANDOM_CASE = /[A-Z]{2}[a-z]{1,2}[A-Z]|([a-z]{1,2}[A-Z]){3}|(^|[-_])[a-z]{1,2}[A-Z]+[a-z]?[A-Z]/;
const STATE =
  /(^|[-_])(is|has|active|focus\w*|hover\w*|selected|open(ed)?|closed|checked|disabled|visible|hidden|show|loading|current|dirty|empty|expanded|collapsed|(in)?valid|error|(un)?touched|pristine|odd|even|first|last)($|[-_])/i;
const LAYOUT =
  /^(ui|row|col|flex|grid|block|inline|relative|absolute|left|right|clearfix|[mp][trblxy]?|[wh]|text|bg|tw|d)(-|$)/;
const NAMING_ATTRIBUTES =
  /^(name|data-(test|cy|qa|action|name|role|type)[\w-]*|title|aria-label|placeholder|alt|action|href)$/;

export const isAuthored = (name: string) => PLAIN_NAME.test(name) && !GENERATED.test(name) && !RANDOM_CASE.test(name);

/** A text as a string in a selector. */
export const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`;

/** The classes that say what an element is. */
export const stableClasses = (element: Element) =>
  [...element.classList].filter((name) => isAuthored(name) && !STATE.test(name) && !LAYOUT.test(name));

/** Selectors that fit this element by itself, the most telling first. Others may fit them too. */
export function stableSelectors(element: Element): string[] {
  const tag = CSS.escape(element.localName);
  const id = element.getAttribute('id') ?? '';
  const attributes = [...element.attributes]
    .filter(({ name, value }) => NAMING_ATTRIBUTES.test(name) && /^[^\n\r\f]{1,80}$/.test(value))
    .filter(({ value }) => !/\d{3}|^#?$|^javascript:/.test(value))
    .sort((a, b) => Number(b.name === 'name') - Number(a.name === 'name'))
    .map(({ name, value }) => `${tag}[${name}=${quoted(value)}]`);
  const choice = element.matches('input:is([type=radio], [type=checkbox])[value]') && element.getAttribute('value');
  const classes = stableClasses(element).sort((a, b) => b.length - a.length);
  return [
    ...(isAuthored(id) ? [`${/^i?frame$/.test(tag) ? tag : ''}#${id}`] : []),
    ...attributes,
    ...(choice && attributes[0] ? [`${attributes[0]}[value=${quoted(choice.replace(/[\n\r\f]/g, ' '))}]`] : []),
    ...classes.map((name) => `${tag}.${name}`),
    ...(classes.length > 1 ? [`${tag}.${classes.slice(0, 3).join('.')}`] : []),
    ...(element.matches('input[type], button[type=submit]')
      ? [`${tag}[type=${(element as HTMLInputElement).type}]`]
      : []),
    ...(element.matches('[contenteditable=true]') ? ['[contenteditable=true]'] : []),
    tag,
  ];
}

/** The best selector that fits this element alone among `among`, if there is one. */
export function stableSelector(element: Element, among: Element[]): string | undefined {
  return stableSelectors(element).find((css) => !among.some((other) => other !== element && other.matches(css)));
}
