import { PawlError } from '../protocol/errors.ts';
import { FLOW_PLACEHOLDER, type FlowComponent, type FlowMode } from '../protocol/flow.ts';

/** The type only picks the stages' labels. Of two with as many keywords in the text, the earlier counts. */
const TYPES = [
  { type: 'ci', keywords: 'build test lint compile coverage ci', labels: ['Build', 'Deliver', 'Finish'] },
  {
    type: 'cd',
    keywords: 'deploy release canary rollout rollback staging production',
    labels: ['Prepare', 'Deploy', 'Verify'],
  },
  { type: 'feature', keywords: 'implement ticket pr feature refactor bug', labels: ['Develop', 'Verify', 'Deliver'] },
  {
    type: 'research',
    keywords: 'derive prove paper theorem lemma experiment',
    labels: ['Investigate', 'Check', 'Publish'],
  },
  { type: 'review', keywords: 'audit inspect approve review assess', labels: ['Inspect', 'Assess', 'Sign off'] },
];
const GENERAL = { type: 'general', labels: [] as string[] };

/** Lays a sentence out as a Flow, by rules alone. @throws PawlError if it names no step. */
export function flowFromDescription(description: string): { type: string; components: FlowComponent[] } {
  const stages = splitDescription(description);
  if (stages.length === 0) throw new PawlError('usage', 'Describe the steps, as in "build then test then deploy".');
  const { type, labels } = typeOf(description);
  const flow = new FlowBuilder();
  for (const [index, steps] of stages.entries()) {
    const label = `[Stage: ${labels[index] ?? `Part ${index + 1}`}]`;
    const start = flow.dialog('Plan', `${label} Plan these steps: ${steps.map(({ text }) => text).join('; ')}`);
    flow.steps(label, steps);
    if (index === stages.length - 1) break;
    // A refusal leads back to the work. Asking again would change nothing.
    flow.logic(`${label} Show the user this stage's result. Do they approve going on?`, start);
  }
  flow.dialog('Goal', `See that all of this is done: ${description.trim()}`);
  return { type, components: flow.components };
}

function typeOf(description: string): { type: string; labels: string[] } {
  const hits = ({ keywords }: (typeof TYPES)[number]) =>
    keywords.split(' ').filter((word) => new RegExp(`\\b${word}(s|e?d|ing|ment)?\\b`, 'i').test(description)).length;
  const most = Math.max(...TYPES.map(hits));
  return TYPES.find((each) => most > 0 && hits(each) === most) ?? GENERAL;
}

class FlowBuilder {
  readonly components: FlowComponent[] = [];
  /** The id of the step just before, if that was an action. */
  #action?: number;
  #isFirstStep = true;

  dialog(mode: FlowMode, prompt: string): number {
    const id = this.components.length;
    this.components.push({ type: 'dialog', id, mode, prompt });
    return id;
  }

  /** Adds a question. A yes goes on in order, and so does a no unless `back` names a component to return to. */
  logic(prompt: string, back?: number): { goto_true: number } {
    const id = this.components.length;
    const logic = { type: 'logic' as const, id, prompt, goto_true: id + 1, goto_false: back ?? id + 1 };
    this.components.push(logic);
    return logic;
  }

  steps(label: string, steps: DescribedStep[]): void {
    let skipper: { goto_true: number } | undefined;
    for (const step of steps) {
      const next = this.#step(label, step);
      // The skip passes the whole step, since its success check makes no sense without it.
      if (skipper) skipper.goto_true = this.components.length;
      skipper = next;
      this.#isFirstStep = false;
    }
  }

  /** Yields a condition that has no action to send back to, and so skips the next step of its stage when true. */
  #step(label: string, { kind, text }: DescribedStep): { goto_true: number } | undefined {
    if (kind === 'condition') {
      const back = this.#action;
      this.#action = undefined;
      const logic = this.logic(text, back);
      return back === undefined ? logic : undefined;
    }
    const mode = this.#isFirstStep ? 'Plan' : 'Build';
    this.#action = this.dialog(mode, `${label} ${text}`);
    if (mode === 'Build' && !text.includes(FLOW_PLACEHOLDER)) this.logic(`Did this succeed: ${text}?`, this.#action);
    return undefined;
  }
}

interface DescribedStep {
  text: string;
  kind: 'action' | 'condition';
}

const SEPARATOR =
  /,\s*and\s+(?:then\b)?|\b(?:and then|then|after that|after which|afterwards|subsequently|finally)\b|\bnext,|\.\s|(?<=\?)\s/i;
const ACTION_VERB = new RegExp(
  `^(?:${`add analy[sz]e build clean commit compile configure create delete deploy derive design document draft fix format
    generate implement install lint merge migrate notify package prove publish push refactor release remove review run
    send tag test update upload write`
    .split(/\s+/)
    .join('|')})\\b`,
  'i',
);
const CHECK_WORDING =
  /\b(?:verify|validate|confirm|ensure|make sure|check if|whether|only if|skip when|approve|gate)\b/i;
const MAX_CHECK_WORDS = 8;
const OPENS_STAGE = /\b(?:deploy|review|publish|release|verify|approve|stage|phase|round|finali[sz]e)\b/i;
const MAX_STEPS_IN_ONLY_STAGE = 4;

/** The steps that a sentence describes, in stages. Empty if it has no word. */
function splitDescription(description: string): DescribedStep[][] {
  const steps = description
    .split(SEPARATOR)
    .map((text) => text.replace(/^[\s,;]+|(?:,?\s+and)?[\s,;.]*$/gi, ''))
    .filter((text) => /[\p{L}\p{N}]/u.test(text))
    .map((text): DescribedStep => ({ text, kind: isCondition(text) ? 'condition' : 'action' }));
  const starts = steps.flatMap(({ text }, index) => (index === 0 || OPENS_STAGE.test(text) ? [index] : []));
  if (starts.length === 1 && steps.length > MAX_STEPS_IN_ONLY_STAGE) starts.push(Math.floor(steps.length / 2));
  return starts.map((start, stage) => steps.slice(start, starts[stage + 1]));
}

function isCondition(text: string): boolean {
  if (/[?？]$/.test(text)) return true;
  if (ACTION_VERB.test(text)) return false;
  return CHECK_WORDING.test(text) || (/^check\b/i.test(text) && text.split(/\s+/).length <= MAX_CHECK_WORDS);
}

const STOP_WORDS = new Set(
  'the an and or then to of in on at by for with from into if is are it its that this after next finally'.split(' '),
);
const WORDS = 4;
const MAX_LENGTH = 50;

/** "Build, then test the app" gives `build-test-app`. */
export function nameFromDescription(description: string): string {
  const words = description.toLowerCase().match(/[\p{L}\p{N}]{2,}/gu) ?? [];
  const name = words
    .filter((word) => !STOP_WORDS.has(word))
    .slice(0, WORDS)
    .join('-');
  return [...name].slice(0, MAX_LENGTH).join('').replace(/-$/, '') || 'generated_workflow';
}
