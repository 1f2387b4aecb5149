import { findName } from '../../formats/flow/match-names.ts';
import { flowFolder } from '../../project/catalog/formats/flow.ts';
import type { Project } from '../../project/folder/project.ts';
import { PawlError } from '../../protocol/errors.ts';
import type { FlowAnswer, FlowDocument, FlowMatch } from '../../protocol/flow.ts';
import { stopRun } from '../control.ts';
import { waitForRun } from '../runs/watch-run.ts';
import type { Session } from '../session.ts';
import {
  checkFlow,
  describeFlow,
  flowNames,
  listFlows,
  matchFlows,
  refusePath,
  requireFlow,
  saveFlow,
  withFlowDir,
} from './flow-files.ts';
import { currentStep, FlowBridge, openSessions, startSession, submit } from './flow-sessions.ts';
import type {
  FlowCheck,
  FlowInfo,
  FlowOptions,
  FlowSession,
  FlowStartOptions,
  FlowSubmitOptions,
  OpenFlowSession,
  StartedFlow,
} from './types.ts';

/** A project's `*.Flow.json` files, and sessions of them: runs whose steps the caller answers. Only those need a server. */
export class Flows {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /**
   * Returns the folder that new Flows go to, as an absolute path.
   * @example console.log(pawl.flows.folder());
   */
  folder(options: FlowOptions = {}): string {
    return flowFolder(this.#project(options));
  }

  /**
   * Lists the Flows by name, broken ones too.
   * @example const names = (await pawl.flows.list()).map(({ name }) => name);
   */
  async list(options: FlowOptions = {}): Promise<FlowInfo[]> {
    return listFlows(this.#project(options));
  }

  /**
   * Reads the Flow of exactly this name.
   * @example const { document, cycles } = await pawl.flows.read('fix-bug');
   */
  async read(name: string, options: FlowOptions = {}): Promise<FlowInfo> {
    const project = this.#project(options);
    return describeFlow(project, requireFlow(project, name));
  }

  /**
   * Returns the Flow's name that equals `name` in any case, else the first that contains it, else null.
   * @example const name = await pawl.flows.find('BUG');
   */
  async find(name: string, options: FlowOptions = {}): Promise<string | null> {
    refusePath(name);
    return findName(flowNames(this.#project(options)), name) ?? null;
  }

  /**
   * Ranks the Flows that a text mentions, best first.
   * @example const [best] = await pawl.flows.match('please fix this bug');
   */
  async match(text: string, options: FlowOptions = {}): Promise<FlowMatch[]> {
    return matchFlows(this.#project(options), text);
  }

  /**
   * Checks a Flow that need not be saved, given as a document or as its text.
   * @example const { broken, problems } = await pawl.flows.check(readFileSync('draft.json', 'utf8'));
   */
  async check(document: unknown): Promise<FlowCheck> {
    return checkFlow(document);
  }

  /**
   * Writes `<name>.Flow.json` in id order, valid or not. Refused if the name is taken, unless by a Flow to `overwrite`.
   * @example await pawl.flows.save({ name: 'tidy', components: [{ type: 'dialog', id: 0, mode: 'Build', prompt: 'Tidy up' }] });
   */
  async save(document: FlowDocument, options: FlowOptions & { overwrite?: boolean } = {}) {
    return saveFlow(this.#project(options), document, options.overwrite);
  }

  /**
   * Starts the one Flow that a name or a sentence surely means. A weak or ambiguous match is a `not-found` error.
   * @example const { session_id, step } = await pawl.flows.start('fix-bug', { input: 'Login crashes' });
   */
  async start(nameOrText: string, options: FlowStartOptions = {}): Promise<StartedFlow> {
    return startSession(this.#session, this.#project(options), nameOrText, options.input);
  }

  /**
   * Returns the step at which a session waits, or how it ended.
   * @example const { step } = await pawl.flows.current(sessionId);
   */
  async current(sessionId: string): Promise<FlowSession> {
    return { session_id: sessionId, step: await currentStep(this.#session, sessionId) };
  }

  /**
   * Answers the waiting step and returns the next, or the last again. The wrong kind of answer is a `usage` error.
   * @example const { step } = await pawl.flows.submit(sessionId, { response: 'Fixed it.' });
   */
  submit(sessionId: string, answer: FlowAnswer, { token }: FlowSubmitOptions = {}): Promise<FlowSession> {
    return submit(this.#session, sessionId, answer, token);
  }

  /**
   * Lists the sessions that wait for an answer, the longest wait first.
   * @example const [oldest] = await pawl.flows.sessions();
   */
  sessions(): Promise<OpenFlowSession[]> {
    return openSessions(this.#session);
  }

  /**
   * Stops a session unless it has ended, and yields its last step.
   * @example await pawl.flows.cancel(sessionId);
   */
  async cancel(sessionId: string): Promise<FlowSession> {
    if ('step_token' in (await currentStep(this.#session, sessionId))) {
      await stopRun(this.#session, sessionId, {}).catch((error) => {
        if (!(error instanceof PawlError && error.code === 'refused')) throw error;
      });
      await waitForRun(this.#session, sessionId, {});
    }
    return this.current(sessionId);
  }

  /**
   * Starts a session, as `start` does, to be driven through a bridge or with `for await`.
   * @example
   * const bridge = await pawl.flows.bridge('fix-bug', { input: 'Login crashes' });
   * for await (const step of bridge) {
   *   if (step.type === 'dialog') await bridge.submitResponse('Done.');
   *   if (step.type === 'logic') await bridge.submitCondition(true);
   * }
   */
  async bridge(nameOrText: string, options: FlowStartOptions = {}): Promise<FlowBridge> {
    return FlowBridge.at(this.#session, await this.start(nameOrText, options));
  }

  /**
   * Returns a bridge to a session that was started earlier, by any process.
   * @example const step = (await pawl.flows.resume(sessionId)).currentStep();
   */
  async resume(sessionId: string): Promise<FlowBridge> {
    return FlowBridge.at(this.#session, await this.current(sessionId));
  }

  #project({ dir }: FlowOptions): Project {
    return withFlowDir(this.#session.project, dir);
  }
}
