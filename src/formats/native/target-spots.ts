import type { TargetSpot } from '../../protocol/repair.ts';
import { isMap } from '../../protocol/value.ts';
import { readsEnv } from '../env-marks.ts';
import { BROWSER_ACTIONS, isUrl, type Verb } from './browser-actions.ts';

const REFERENCE = /^\{\{\s*((?:config|vars|steps\.\w+)(?:\.\w+)+)\s*\}\}$/;
/** An expression that only spells a text, as `{{ '{{' }}` does. */
const SPELLED = /\{\{\s*('[^'\\]*'|"[^"\\]*")\s*\}\}/g;
const NO_ELEMENTS: Record<string, unknown[]> = { scroll: ['top', 'bottom', 'up', 'down'], more: ['scroll'] };

/**
 * The targets of an action that a repair could change: those that are written out, and those that one name stands for.
 * Any other expression may vary by item.
 * @param position Counted from 1.
 */
export function spotsOf(verb: Verb, action: Record<string, unknown>, position: number): TargetSpot[] {
  const keys = Object.entries(BROWSER_ACTIONS[verb].keys).flatMap(([name, key]) => (key.isTarget ? [name] : []));
  const own = keys.filter((name) => namesElement(name, action[name])).map((name) => [[name], action[name]] as const);
  const fields = Object.entries(isMap(action.fields) ? action.fields : {});
  return [...own, ...fields.map(([name, field]) => [['fields', name], field] as const)].flatMap(([key, written]) => {
    const spot = { action: position, key: [...key] };
    const reference = typeof written === 'string' ? REFERENCE.exec(written)?.[1]?.split('.') : undefined;
    return reference ? [{ ...spot, reference }] : isWrittenOut(written) ? [spot] : [];
  });
}

const namesElement = (key: string, written: unknown) =>
  written !== undefined && typeof written !== 'number' && !isUrl(written) && !NO_ELEMENTS[key]?.includes(written);

function isWrittenOut(written: unknown): boolean {
  if (typeof written === 'string') return !readsEnv(written) && !written.replace(SPELLED, '').includes('{{');
  return typeof written !== 'object' || Object.values(written ?? {}).every(isWrittenOut);
}
