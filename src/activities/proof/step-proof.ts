import { replaceEnvMarks } from '../../plan/env-refs.ts';
import { SECRET_NAME } from '../../plan/settings.ts';
import type { StepResult } from '../../plan/step-outcome.ts';
import type { StepRequest } from '../../protocol/activity-types.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { FirstLook } from '../../protocol/ledger.ts';
import type { ProofFinding, ProofRequest } from '../../protocol/proof.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import type { StepContext } from '../step-runner.ts';
import { jsonOrNull } from '../value-text.ts';
import { lookAhead, seekEffect } from './run-proof.ts';

const LONGEST_LOOK_MS = 15_000;
const GAP = '\0';

/** The looks that a step with a proof makes within its own attempt. Neither can fail the step. */
export class StepProof {
  /** The latest look ahead, which is stored with the step's intent. */
  before?: FirstLook;
  readonly #step: StepRequest;
  readonly #request: Value;
  readonly #context: StepContext;
  #warnings: string[] = [];
  #after?: Promise<ProofFinding | undefined>;

  /** @param request The step's `ProofRequest`, with its `${NAME}`s filled in, but for those in its texts. */
  constructor(step: StepRequest, request: Value, context: StepContext) {
    this.#step = step;
    this.#request = request;
    this.#context = context;
    this.before = step.once?.before;
  }

  /** @param secrets What the step has typed into password fields. */
  async lookAhead(secrets: string[] = []): Promise<void> {
    // A second attempt is judged against what was there ahead of the first.
    if (this.#step.once?.before) return;
    const { own, fixed } = (this.#request as ProofRequest).texts;
    const texts = { own: this.#textsIn(own, secrets), fixed: this.#textsIn(fixed, secrets) };
    this.#warnings = [];
    this.before = await lookAhead(this.#request, texts, this.#limited()).catch((error) => {
      this.#warnings = [
        `The proof of step "${this.#step.label}" could not look, and so settles nothing. ${messageOf(error)}`,
      ];
      this.#context.log(`Its proof could not look. ${messageOf(error)}`);
      return 'failed' as const;
    });
  }

  beginLookAfter(result: StepResult): void {
    this.#after ??= this.#seek(result);
  }

  /** Adds to a result what the page shows after the effect. */
  async lookAfter(result: StepResult): Promise<StepResult> {
    this.beginLookAfter(result);
    const looks = { before: this.before ?? 'failed', after: await this.#after };
    return { ...result, looks, warnings: [...(result.warnings ?? []), ...this.#warnings] };
  }

  async #seek(result: StepResult): Promise<ProofFinding | undefined> {
    const before = this.before ?? 'failed';
    const key = this.#step.once?.ref;
    const sighting = before === 'failed' || result.denial !== undefined ? undefined : before.sighting;
    const search =
      key && sighting && seekEffect(this.#request, { key, before: sighting, isExpected: true }, this.#limited());
    return search?.catch(() => undefined);
  }

  #limited(): StepContext {
    const timeout = AbortSignal.timeout(LONGEST_LOOK_MS);
    return { ...this.#context, signal: AbortSignal.any([this.#context.signal, timeout]) };
  }

  /** The texts in a value, parted at each secret and `${NAME}`, since they are kept in the ledger. */
  #textsIn(value: Value, secrets: string[]): string[] {
    const inner = typeof value === 'string' && /^\s*[[{]/.test(value) ? (jsonOrNull(value) ?? value) : value;
    if (Array.isArray(inner)) return inner.flatMap((item) => this.#textsIn(item, secrets));
    if (isMap(inner)) {
      return Object.entries(inner).flatMap(([key, item]) =>
        SECRET_NAME.test(key) ? [] : this.#textsIn(item, secrets),
      );
    }
    if (inner === null || typeof inner === 'boolean') return [];
    const parts = String(replaceEnvMarks(inner, this.#step.env, () => GAP)).split(GAP);
    return parts.filter((part) => this.#context.mask(part) === part && !secrets.includes(part));
  }
}
