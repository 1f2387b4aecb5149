import { z } from 'zod';
import { cycleText, FLOW_MODES, type FlowComponent, MOST_VISITS } from '../../protocol/flow.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { checkShape, shown } from '../check-shape.ts';
import type { Finding } from '../problem.ts';
import type { Place } from '../source/place.ts';
import { didYouMean, listed, quote } from '../wording.ts';
import { cyclesOf, inIdOrder, reachable } from './routes.ts';

/** A component, and where it is written. */
export type Placed = FlowComponent & { place: Place };

const id = z.int().optional().describe('It is the id of a component, such as 2.');
const text = z.string().nullish().describe('It is the text to show, in which {#prompt#} stands for the input.');
const common = { id, prompt: text, base_prompt: text };
const dialog = z.object({ ...common, mode: z.string().optional().describe('It is "Plan", "Build" or "Goal".') });
const logic = z.object({ ...common, goto_true: id, goto_false: id });

const TYPES = ['dialog', 'logic'];
const EXAMPLE = '{"type": "dialog", "id": 0, "mode": "Build", "prompt": "Do {#prompt#}"}';

/** The components in the order written, without those that are neither a dialog nor a logic. */
export function readComponents(document: Value, root: Place): Placed[] {
  if (!isMap(document)) {
    root.error(`A Flow must be a map, but this is ${shown(document)}.`, `It looks like {"components": [${EXAMPLE}]}.`);
    return [];
  }
  const place = root.at('components');
  const components = document.components ?? [];
  if (!Array.isArray(components)) {
    place.error(`"components" must be a list, but it is ${shown(components)}.`, `It looks like [${EXAMPLE}].`);
    return [];
  }
  if (components.length === 0) place.error('This Flow has no components.', `Add one to "components": ${EXAMPLE}`);
  return components.flatMap((component, index) => readComponent(component, place.at(index)) ?? []);
}

function readComponent(written: Value, place: Place): Placed | undefined {
  if (!isMap(written)) {
    place.error(`A component must be a map, but this is ${shown(written)}.`, `It looks like ${EXAMPLE}.`);
    return undefined;
  }
  const { type } = written;
  if (type === 'dialog') {
    const read = checkShape(dialog, written, place, { subject: 'this dialog' });
    return read && { type, id: read.id ?? 0, mode: read.mode ?? 'Build', prompt: promptOf(read), place };
  }
  if (type === 'logic') {
    const read = checkShape(logic, written, place, { subject: 'this logic' });
    const gotos = { goto_true: read?.goto_true ?? 0, goto_false: read?.goto_false ?? 0 };
    return read && { type, id: read.id ?? 0, prompt: promptOf(read), ...gotos, place };
  }
  const message = type === undefined ? 'This component has no "type".' : `Unknown component type: ${shown(type)}.`;
  const near = typeof type === 'string' ? didYouMean(type.toLowerCase(), TYPES) : undefined;
  place.at('type').error(message, near ?? 'It is "dialog" or "logic".');
  return undefined;
}

function promptOf(read: { prompt?: string | null; base_prompt?: string | null }): string {
  return read.prompt ?? read.base_prompt ?? '';
}

const CYCLES_SHOWN = 3;

/** Two components with one id leave it open what should run. */
export function checkIds(components: Placed[]): void {
  const first = new Map<number, Placed>();
  for (const component of components) {
    const earlier = first.get(component.id);
    if (!earlier) first.set(component.id, component);
    else {
      const message = `The id ${component.id} is already used on line ${earlier.place.position.line}.`;
      component.place.at('id').error(message, 'Give each component an id of its own. A missing "id" is 0.');
    }
  }
}

/** Mistakes with which a Flow can still run, as far as it gets. The caller says how severe that makes them. */
export function checkSense(components: Placed[], severity: Finding['severity']): void {
  const report = (place: Place, message: string, hint: string) => place.report({ severity, message, hint });
  const ids = new Set(components.map(({ id }) => id));
  const [first] = components;
  if (first && first.id !== 0) {
    report(first.place.at('id'), `The first component has the id ${first.id}.`, 'A Flow begins with the id 0.');
  }
  for (const component of components) {
    if (component.type === 'logic') {
      for (const key of ['goto_true', 'goto_false'] as const) {
        if (ids.has(component[key])) continue;
        const message = `"${key}" names the component ${component[key]}, which does not exist.`;
        report(component.place.at(key), message, 'A run that takes it fails. To end a Flow, go to its last dialog.');
      }
    } else if (!FLOW_MODES.some((mode) => mode === component.mode)) {
      const capitalised = component.mode.toLowerCase().replace(/^./, (letter) => letter.toUpperCase());
      const hint = didYouMean(capitalised, FLOW_MODES) ?? `It is ${listed(FLOW_MODES.map(quote), 'or')}.`;
      report(component.place.at('mode'), `Unknown mode ${quote(component.mode)}, which runs like Build.`, hint);
    }
  }

  const reached = reachable(components);
  const last = inIdOrder(components).at(-1);
  for (const component of components) {
    if (component === last && component.type === 'logic') {
      const hint = 'A run completes by passing the last component, which must be a dialog. Add one.';
      report(component.place, 'This Flow can never complete: its last component is a logic.', hint);
    } else if (!reached.has(component.id)) {
      const hint = 'Lead a logic to it, or remove it.';
      if (component !== last) component.place.warn(`No run can reach the component ${component.id}.`, hint);
      else
        report(component.place, `This Flow can never complete: no run can reach ${last.id}, its last component.`, hint);
    }
  }
}

export function warnOfCycles(components: Placed[]): void {
  const cycles = cyclesOf(components);
  const closing = components.find(({ id }) => id === cycles[0]?.at(-1));
  const more = cycles.length > CYCLES_SHOWN ? `; ${cycles.length - CYCLES_SHOWN} more in \`pawl cycles\`` : '';
  closing?.place.warn(
    `This Flow has cycles: ${cycles.slice(0, CYCLES_SHOWN).map(cycleText).join('; ')}${more}.`,
    `That may be meant. A run fails if it enters a component more than ${MOST_VISITS} times.`,
  );
}
