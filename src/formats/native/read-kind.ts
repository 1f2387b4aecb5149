import type { z } from 'zod';
import { isMap, type Value } from '../../protocol/value.ts';
import { checkShape, keysAt, shown } from '../check-shape.ts';
import type { Place } from '../source/place.ts';
import type { Path } from '../source/syntax.ts';
import { didYouMean, listed, quote } from '../wording.ts';

/** Steps, or browser actions: maps in which one key, such as `http` or `click`, tells the kind. */
export interface Family<T = unknown, Kind extends string = string> {
  noun: 'step' | 'action';
  schemas: Record<Kind, z.ZodType<T>>;
  /** Kinds that people may try, with what to do instead. */
  unavailable: Record<string, string>;
}

/** Finds the kind of one step or action, and checks it by that kind's schema. Undefined if it cannot be used. */
export function readKind<T, Kind extends string>(family: Family<T, Kind>, written: Value, place: Place) {
  const { noun, schemas } = family;
  if (!isMap(written)) {
    place.error(`Each ${noun} must be a map, but this one is ${shown(written)}.`, oneKindHint(family));
    return undefined;
  }
  const present = (Object.keys(schemas) as Kind[]).filter((kind) => Object.hasOwn(written, kind));
  const [kind, second] = present;
  if (!kind) {
    reportNoKind(family, Object.keys(written), place);
    return undefined;
  }
  if (second) {
    const kinds = Object.keys(written).filter((key) => Object.hasOwn(schemas, key));
    place.error(
      `This ${noun} has several kinds: ${listed(kinds.map(quote), 'and')}.`,
      `Make each a ${noun} of its own.`,
    );
    return undefined;
  }
  const schema = schemas[kind];
  const value = checkShape(schema, written, place, {
    subject: `this ${kind} ${noun}`,
    misplaced: (key, path) => whereItBelongs(family, kind, schema, key, path),
  });
  return value && { kind, value };
}

const oneKindHint = ({ schemas }: Family) => `Give it one of ${listed(Object.keys(schemas), 'or')}.`;

const kindsThatTake = ({ schemas }: Family, key: string) =>
  Object.entries(schemas).flatMap(([kind, schema]) => (keysAt(schema, []).includes(key) ? [kind] : []));

function reportNoKind(family: Family, keys: string[], place: Place): void {
  const { noun, schemas, unavailable } = family;
  const [refused] = Object.entries(unavailable).filter(([kind]) => keys.includes(kind));
  const stranger = keys.find((key) => kindsThatTake(family, key).length === 0);
  if (refused) {
    place.at(refused[0]).error(`The ${quote(refused[0])} ${noun} is not available.`, refused[1]);
  } else if (stranger === undefined) {
    place.error(`This ${noun} does not say what to do.`, oneKindHint(family));
  } else {
    const hint = didYouMean(stranger, Object.keys(schemas)) ?? oneKindHint(family);
    place.at(stranger).error(`Unknown kind of ${noun} ${quote(stranger)}.`, hint);
  }
}

function whereItBelongs(family: Family, kind: string, schema: z.ZodType, key: string, path: Path) {
  if (path.length > 0) {
    return path.length === 1 && keysAt(schema, []).includes(key) ? `Move it out, beside "${path[0]}".` : undefined;
  }
  const holder = [kind, 'once'].find((outer) => keysAt(schema, [outer]).includes(key));
  if (holder) return `Move it inside ${quote(holder)}.`;
  const others = kindsThatTake(family, key);
  return others.length > 0 ? `It applies only to ${listed(others, 'and')} ${family.noun}s.` : undefined;
}
