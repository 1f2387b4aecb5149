import { clip } from './clip.ts';
import { isMap, type Value, type ValueMap } from './value.ts';

/* What a person wants of a receipt. The receipt itself stays whole, since it is the value that later steps read. */

/** The names that sites give to the address of what was made. An API's own `url` comes after the page for people. */
export const LINK_FIELDS = ['permalink', 'permalink_url', 'html_url', 'web_url', 'webUrl', 'link', 'url', 'href'];
const NAMING_FIELDS = ['id', 'number', 'key', 'messageId', 'title', 'subject', 'name', 'text'];
/** A reply's other maps, such as `user`, have addresses too, but not of what was made. */
const WRAPPERS = ['data', 'result'];
const SUMMARY_CHARS = 120;
const MOST_FIELDS = 3;

/** The text as an address to link to, only if all of it is an http(s) URL. */
export function webAddress(text: string): string | undefined {
  if (!/^https?:\/\/[^\s\p{C}]+$/iu.test(text)) return undefined;
  return URL.canParse(text) ? text : undefined;
}

/** The address of what the step made, if its receipt names one. */
export function permalinkOf(receipt: Value | undefined): string | undefined {
  return linksIn(receipt ?? null).find(webAddress);
}

/** The texts that may be that address, the likeliest first. */
export function linksIn(receipt: Value): string[] {
  const answer = answerIn(receipt);
  const named = isMap(answer) ? layersOf(answer).flatMap((map) => LINK_FIELDS.map((field) => map[field])) : [answer];
  // Each field of a receipt that the user wrote was chosen, whatever its name.
  const others = isReply(receipt)
    ? [receipt.headers.location, receipt.url]
    : isMap(receipt)
      ? Object.values(receipt)
      : [];
  return [...named, ...others].filter((each) => typeof each === 'string');
}

/** The receipt in a line of plain words, such as `HTTP 201, id: 17, title: Hello`. It is empty if there is nothing to say. */
export function summaryOf(receipt: Value | undefined = null): string {
  const parts = [isReply(receipt) ? `HTTP ${receipt.status}` : '', wordsFor(answerIn(receipt))];
  return clip(
    parts
      .filter(Boolean)
      .join(', ')
      .slice(0, 4 * SUMMARY_CHARS),
    SUMMARY_CHARS,
  );
}

/** The permalink, or else the summary. */
export const receiptLine = (receipt: Value | undefined) => permalinkOf(receipt) ?? summaryOf(receipt);

const isReply = (receipt: Value): receipt is ValueMap & { status: number; headers: ValueMap } =>
  isMap(receipt) && typeof receipt.status === 'number' && isMap(receipt.headers);

/** What the site or the program said, without the headers or the exit code around it. */
function answerIn(receipt: Value): Value {
  if (!isMap(receipt)) return receipt;
  const { json, text, stdout } = receipt;
  if (isReply(receipt)) return json ?? (typeof text === 'string' && !/^\s*</.test(text) ? text.trim() : null);
  if (typeof stdout === 'string' && 'exitCode' in receipt) return json ?? stdout.trim().split('\n').at(-1) ?? null;
  return receipt;
}

/** The map, and the maps that it merely wraps. */
function layersOf(map: ValueMap): ValueMap[] {
  const values = Object.values(map);
  const inner = values.length === 1 ? values : WRAPPERS.map((field) => map[field]);
  return [map, ...inner.filter(isMap).flatMap(layersOf)];
}

function wordsFor(answer: Value): string {
  if (Array.isArray(answer)) return answer.slice(0, MOST_FIELDS).map(wordsFor).filter(Boolean).join('; ');
  if (!isMap(answer)) return String(answer ?? '');
  const fields = layersOf(answer)
    .flatMap((map) => Object.entries(map))
    .filter(([, value]) => typeof value !== 'object' && value !== '');
  const naming = NAMING_FIELDS.flatMap((field) => fields.filter(([name]) => name === field));
  return (naming.length > 0 ? naming : fields)
    .slice(0, MOST_FIELDS)
    .map(([name, value]) => `${name}: ${value}`)
    .join(', ');
}
