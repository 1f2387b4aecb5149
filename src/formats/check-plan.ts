import type { Block, CallNode, Plan, PlanNode } from '../plan/plan.ts';
import { misspeltSetting } from '../plan/settings.ts';
import { blocksOf, stepsWithin, walk } from '../plan/walk.ts';
import { isMap } from '../protocol/value.ts';
import { fieldsReadBy, namesReadBy } from './names-read.ts';
import type { Place } from './source/place.ts';
import { didYouMean, quote } from './wording.ts';

type PlaceOf = (node: PlanNode) => Place | undefined;

/** The rules that reach through `call`, and so need the whole plan. */
export function checkPlan(plan: Plan, placeOf: PlaceOf): void {
  const forbidWaits = (block: Block, where: string) =>
    walk(plan, block, (node) => {
      if (node.kind !== 'wait' || node.for.kind === 'time') return;
      const message = `This step waits for a person or a signal, which ${where} may not do.`;
      placeOf(node)?.error(message, 'Move it among the steps of the run itself.');
    });

  forbidWaits(plan.notify ?? null, '"notify"');
  for (const node of plan.nodes) {
    if (node.kind === 'do' && node.once?.check) {
      const where = `the check at ${node.source.file}:${node.source.line}`;
      forbidWaits(node.once.check.body, where);
      forbidEffects(plan, node.once.check.body, where, placeOf);
    }
    if (node.kind === 'call') wantKnownConfig(plan, node, placeOf);
    forbidOwnValue(plan, node, placeOf);
    if (node.kind === 'do' && node.once?.proof && !node.once.receipt) wantOnlyUrlRead(plan, node, placeOf);
  }
  wantOwnKeys(plan, placeOf);
}

/** Reports a key in a call's `with` that the called definition lacks, as a misspelt one leaves the default in force. */
function wantKnownConfig(plan: Plan, call: CallNode, placeOf: PlaceOf): void {
  const known = Object.keys(plan.procedures[call.procedure]?.config ?? {});
  const given = call.with && ('map' in call.with ? call.with.map : 'value' in call.with && call.with.value);
  if (known.length === 0 || !isMap(given)) return;
  for (const key of Object.keys(given).filter((key) => !known.includes(key))) {
    const severity = misspeltSetting(plan, call.procedure, [key]) ? 'error' : 'warning';
    const hint = didYouMean(key, known) ?? `It has: ${known.join(', ')}.`;
    placeOf(call)
      ?.at('with', key)
      .report({ severity, message: `The called definition has no ${quote(key)} in its config.`, hint });
  }
}

/** Reports a step that reads its own value, which is null until it ends. Only a `goto` can bring it round with one. */
function forbidOwnValue(plan: Plan, step: PlanNode, placeOf: PlaceOf): void {
  if (step.id === undefined) return;
  const inCheck = step.kind === 'do' ? blocksOf(step, plan) : [];
  const readers = [step, ...inCheck.flatMap((block) => stepsWithin(plan, block, { throughCalls: false }))];
  const reader = readers.find((node) => namesReadBy(node).includes(`steps.${step.id}`));
  if (!reader || plan.nodes.some(({ kind, source }) => kind === 'jump' && source.file === step.source.file)) return;
  placeOf(reader)?.error(
    `This reads steps.${step.id} inside that very step, where it has no value yet.`,
    'To use what an earlier action yields, split the step in two there. Inside "once", the value is "self".',
  );
}

/** Reports a read of the raw answer of a step with a proof, which would fail only once the step had acted. */
function wantOnlyUrlRead(plan: Plan, step: PlanNode, placeOf: PlaceOf): void {
  const others = plan.nodes.filter(({ source }) => source.file === step.source.file);
  if (step.id === undefined || others.some((node) => node !== step && node.id === step.id)) return;
  for (const reader of others) {
    const name = fieldsReadBy(reader).find((name) => name.startsWith(`steps.${step.id}.`) && !name.endsWith('.url'));
    if (!name) continue;
    placeOf(reader)?.error(
      `There is no ${name}: a step with a "proof" yields only {url}.`,
      'To keep more of its answer, give its "once" a "receipt" such as {"id": "{{ self.json.id }}"}. If the proof finds the effect, it is still {url}.',
    );
  }
}

/** A `config/<id>.json`, with the keys that it gives and those that its definition has. */
export interface ConfigFile {
  procedure: string;
  given: string[];
  known: string[];
  place: Place;
}

export function checkConfigFile(plan: Plan, { procedure, given, known, place }: ConfigFile): void {
  const slip = misspeltSetting(plan, procedure, given, known);
  if (!slip) return;
  const message = `Nothing reads ${quote(slip.key)}, so ${quote(slip.meant)} would keep its default.`;
  place.at(slip.key).error(message, 'Correct the name, or remove it.');
}

/** Reports two steps with one `once` key: the second would take the receipt of the first, and never act. */
function wantOwnKeys(plan: Plan, placeOf: PlaceOf): void {
  const firstWith = new Map<string, PlanNode>();
  for (const node of plan.nodes) {
    if (node.kind !== 'do' || !node.once?.key) continue;
    const name = JSON.stringify([node.source.file, node.once.store, node.once.key]);
    const first = firstWith.get(name) ?? node;
    firstWith.set(name, first);
    if (first.name === node.name) continue;
    placeOf(node)?.report({
      // To name one store for both is to say that they are two ways to one effect.
      severity: node.once.store ? 'warning' : 'error',
      message: `This step has the same "once" key as "${first.name}", so for one value of it only one of the two will ever act.`,
      hint: 'If both should, give this one a "store" of its own. If they are one effect, name the same "store" in both.',
    });
  }
}

function forbidEffects(plan: Plan, block: Block, where: string, placeOf: PlaceOf): void {
  walk(plan, block, (node) => {
    if (node.kind === 'agent')
      placeOf(node)?.error(`An agent may change something, but ${where} may only read.`, 'Use an "llm" step.');
    if (node.kind !== 'do' || node.inDryRun === 'run') return;
    placeOf(node)?.error(
      `This step may change something, but ${where} may only read.`,
      'If it changes nothing, say so with "readOnly": true.',
    );
  });
}
