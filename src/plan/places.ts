import type { Places, Work } from '../protocol/retry.ts';
import type { Value } from '../protocol/value.ts';
import { showEnvMarks } from './env-refs.ts';
import type { Block, CallNode, DoNode, Plan } from './plan.ts';
import { shortHash } from './short-hash.ts';
import { handlerOf, stepsOf } from './walk.ts';

/*
 * A step's label, such as `posts[2].send~3`, names one visit to it. Without its numbers, `posts[].send`, it names the
 * step's place in the definition. An edit can move a step to another place: adding a step ahead of `http-1` makes it
 * `http-2`. This file follows such moves, so that what a step has done stays with that step and passes to no other.
 */

const NUMBERS = /\[\d+\]|~\d+/g;
const GONE = 'gone:';

export const placeOf = (label: string) => label.replace(NUMBERS, (number) => (number.startsWith('[') ? '[]' : ''));

/** The start of the labels of the steps in the same item: `posts[2].` for `posts[2].send`, and '' outside any. */
export const itemPrefixOf = (label: string) => label.slice(0, label.lastIndexOf('].') + 1).replace(/]$/, '].');

/** Two steps with equal inputs have the same effect only if they also send it the same way. */
export const channelOf = ({ activity, platform = '' }: DoNode) => `${activity}/${platform}`;

export const digestOf = ({ env }: Plan, value: unknown) =>
  shortHash(JSON.stringify(showEnvMarks(JSON.parse(JSON.stringify(value)) as Value, env)));

/** The steps of a block that have an effect, and its loops, each with a digest of how it is written. */
export function placesIn(plan: Plan, start: Block): Places {
  const places = new Map<string, Places[string]>();
  const enter = (block: Block, prefix: string, calls: CallNode[]): void => {
    for (const node of stepsOf(plan, block)) {
      const place = prefix + node.name;
      enter(handlerOf(node), prefix, calls);
      if (node.kind === 'do' && node.inDryRun !== 'run') {
        const channel = channelOf(node);
        places.set(place, { channel, written: digestOf(plan, [channel, node.input, calls.map((call) => call.with)]) });
      } else if (node.kind === 'branch') {
        for (const { body } of node.cases) enter(body, prefix, calls);
      } else if (node.kind === 'call' && !calls.some(({ procedure }) => procedure === node.procedure)) {
        enter(plan.procedures[node.procedure]?.body ?? null, `${place}.`, [...calls, node]);
      } else if (node.kind === 'spawn' && 'branches' in node.over) {
        for (const [name, body] of Object.entries(node.over.branches)) enter(body, `${place}.${name}.`, calls);
      } else if (node.kind === 'spawn' && 'items' in node.over) {
        // A loop is known by its steps, since its list is what people edit.
        const before = places.size;
        enter(node.over.body, `${place}[].`, calls);
        places.set(place, { channel: 'each', written: digestOf(plan, [...places.values()].slice(before)) });
      }
    }
  };
  enter(start, '', []);
  return Object.fromEntries(places);
}

/** Gives work the labels that its steps have now. The work of a step that is gone is set aside. */
export function followEdits(work: Work[], before: Places, now: Places): Work[] {
  const [old, current] = [new Map(Object.entries(before)), new Map(Object.entries(now))];
  const isChanged = (place: string) => old.get(place)?.written !== current.get(place)?.written;
  const vacant = new Set([...current.keys()].filter(isChanged));
  const heirs = new Map<string, string>();
  const pair = (fits: (from: string, to: string) => boolean) => {
    for (const from of [...old.keys()].filter((place) => isChanged(place) && !heirs.has(place))) {
      const to = [...vacant].find((place) => fits(from, place));
      if (to !== undefined && vacant.delete(to)) heirs.set(from, to);
    }
  };
  pair((from, to) => old.get(from)?.written === current.get(to)?.written && nestingOf(from) === nestingOf(to));
  pair((from, to) => from === to);

  return work.map((done) => {
    const place = placeOf(done.step);
    const [was, heir] = [old.get(place), heirs.get(place)];
    if (!was || !isChanged(place)) return done;
    return heir === undefined ? setAside(done, was.channel) : { ...done, step: movedTo(done.step, heir) };
  });
}

/** Takes work out of the way of the step that has its label now. A step with the same input may still claim it. */
export const setAside = (done: Work, channel?: string): Work => ({
  ...done,
  step: `${GONE}${done.fingerprint}:${done.step}`,
  channel,
});

export const isSetAside = ({ step }: Work) => step.startsWith(GONE);

const nestingOf = (place: string) => place.replace(/[^.[\]]/g, '');

function movedTo(label: string, place: string): string {
  const numbers = label.split('.').map((part) => part.match(NUMBERS)?.join('') ?? '');
  return place
    .split('.')
    .map((name, at) => name.replace('[]', '') + numbers[at])
    .join('.');
}
