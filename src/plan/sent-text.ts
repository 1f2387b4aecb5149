import { isMap, type Value, type ValueMap } from '../protocol/value.ts';
import { MASK, SECRET_NAME } from './settings.ts';

/* What a step's input holds that a person would call its text. */

type Sent = { label: string; text: string }[];

/** The words that a step of this kind sends, one field a line. Undefined if it sends none that pawl can see. */
export function sentText(kind: string, input: Value): string | undefined {
  const texts = isMap(input) ? fieldsOf(kind, input).map(({ text }) => text) : [];
  return texts.filter((text) => text !== MASK).join('\n') || undefined;
}

function fieldsOf(kind: string, input: ValueMap): Sent {
  const { json, form, body, subject = null, text, html = null } = input;
  if (kind === 'browser')
    return actionsIn(input)
      .filter(({ upload }) => upload === undefined)
      .flatMap(typedBy);
  if (kind === 'http') return textsIn(json ?? form ?? body, 'Text');
  return kind === 'email' ? textsIn({ subject, text: text ?? html }, 'Text') : [];
}

/** The actions of a browser step, without those that their `if` skips. */
export const actionsIn = ({ actions }: ValueMap) =>
  Array.isArray(actions) ? actions.filter(isMap).filter((action) => action.if !== false) : [];

export function typedBy({ fill, type, select, upload, text, value, files }: ValueMap): Sent {
  const target = fill ?? type ?? select ?? upload;
  if (target === undefined) return [];
  const [first] = [target].flat();
  // A selector means nothing to a person.
  const name = isMap(first) ? (first.label ?? first.name) : undefined;
  const label = typeof name === 'string' ? name : upload ? 'File' : select ? 'Chosen' : 'Text';
  return /passw/i.test(JSON.stringify(target)) ? [] : textsIn(text ?? value ?? files, label);
}

/** A map's texts go by their own keys. */
export function textsIn(value: Value | undefined, label: string): Sent {
  if (value === undefined || value === null || value === '') return [];
  // A `GuardedPath`, whose folder is pawl's own concern.
  if (isMap(value) && Object.keys(value).join() === 'path,within') return textsIn(value.path, label);
  if (isMap(value)) {
    return Object.entries(value).flatMap(([key, inner]) => textsIn(isSecretKey(key) ? MASK : inner, key));
  }
  if (!Array.isArray(value)) return [{ label, text: String(value) }];
  const isPlain = value.every((each) => typeof each !== 'object');
  return isPlain ? textsIn(value.join(', '), label) : value.flatMap((each) => textsIn(each, label));
}

/** `keywords` is none. */
const isSecretKey = (key: string) => SECRET_NAME.test(key.replace(/keyword/i, ''));
