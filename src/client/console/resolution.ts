import { PawlError } from '../../protocol/errors.ts';
import { jsonOrText } from '../../protocol/typed-values.ts';
import { withFields } from '../doubts/receipt-shape.ts';
import type { Resolved } from '../doubts/types.ts';
import type { Pawl } from '../pawl.ts';
import type { StartedRun } from '../types.ts';

export interface Resolution {
  store: string;
  key: string;
  done: boolean;
  link?: string;
  /** What was typed for the fields of the step's value, by their paths. */
  fields?: Record<string, string>;
  carryOn?: boolean;
}

/** With `refusal`, the doubt is settled all the same, and only its retry did not start. */
export type Settled = { resolved: Resolved; started?: StartedRun; refusal?: string };

export async function resolveAndCarryOn(pawl: Pawl, resolution: Resolution): Promise<Settled> {
  const { store, key, done, link, fields = {}, carryOn } = resolution;
  const given = Object.entries(fields).filter(([, text]) => text !== '');
  const receipt = given.length > 0 ? withFields(given.map(([field, text]) => [field, jsonOrText(text)])) : undefined;
  const resolved = await pawl.ledger.resolve(store, key, done ? { done, link, receipt } : { done });
  const runId = carryOn && (resolved.retry ?? resolved.runId);
  try {
    return { resolved, ...(runId && { started: await pawl.retry(runId) }) };
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    return { resolved, refusal: error.message };
  }
}
