import { z } from 'zod';
import type { CdpLink } from '../project/chrome/cdp-link.ts';
import type { OneTarget } from '../project/chrome/locate.ts';
import { bestEffort } from '../project/system/poll.ts';
import type * as recorder from './page/index.ts';

const PATIENCE_MS = 2000;

/** The recorder's isolated world in one frame. */
export interface World {
  sessionId: string;
  contextId: number;
  frameId: string;
  /** The id of its tab, which is also that of the tab's main frame. */
  tab: string;
}

type Calls = Pick<typeof recorder, 'show' | 'newSigns'>;
interface Evaluated {
  result: { value?: unknown; objectId?: string };
}

/** The frames of the recorded tabs, and the calls into the recorder's code there. */
export class Frames {
  readonly #link: CdpLink;
  readonly #worlds = new Map<string, World>();
  readonly #parents = new Map<string, string>();
  readonly #names = new Map<string, Promise<string | undefined>>();

  constructor(link: CdpLink) {
    this.#link = link;
  }

  get worlds(): World[] {
    return [...this.#worlds.values()];
  }

  worldOf(frameId: string): World | undefined {
    return this.#worlds.get(frameId);
  }

  noteFrame(frameId: string, parentId: string): void {
    this.#parents.set(frameId, parentId);
  }

  noteWorld(world: World): void {
    this.#worlds.set(world.frameId, world);
    // The click that ends a frame's job often removes it, and its element cannot be named after that.
    if (world.frameId !== world.tab) this.#names.set(world.frameId, this.#nameOf(world.frameId));
  }

  /** Yields undefined if the frame has gone or is busy. */
  async call<Name extends keyof Calls>(world: World, name: Name, ...args: Parameters<Calls[Name]>): Promise<unknown> {
    return (await this.#evaluate(world, `pawl.${name}(...${JSON.stringify(args)})`, true))?.value;
  }

  /** Calls a function of the recorder's with an element that Chrome has named. */
  async callOn(world: World, backendNodeId: number, name: 'nameFrame' | 'watchFileInput'): Promise<unknown> {
    const { sessionId, contextId: executionContextId } = world;
    const work = async () => {
      const { object } = await this.#link.call<{ object: { objectId: string } }>(
        'DOM.resolveNode',
        { backendNodeId, executionContextId },
        sessionId,
      );
      const call = {
        objectId: object.objectId,
        functionDeclaration: `function () { return pawl.${name}(this); }`,
        returnByValue: true,
      };
      return (await this.#link.call<Evaluated>('Runtime.callFunctionOn', call, sessionId)).result.value;
    };
    return bestEffort(work(), PATIENCE_MS);
  }

  /** A page knows only a chosen file's name, and Chrome its path. */
  async pathOfChosenFile(world: World, index: number): Promise<string | undefined> {
    const objectId = (await this.#evaluate(world, `pawl.chosenFiles[${index}]`, false))?.objectId;
    const info = this.#link.call<{ path: string }>('DOM.getFileInfo', { objectId }, world.sessionId);
    return (await bestEffort(info, PATIENCE_MS))?.path || undefined;
  }

  /** Puts the frame's name ahead of a target in it. An editor that fills its frame is that frame. */
  async qualify(target: OneTarget, { frameId, tab }: World): Promise<OneTarget> {
    const way: (string | undefined)[] = [];
    for (let id: string | undefined = frameId; id && id !== tab; id = this.#parents.get(id))
      way.unshift(await this.#names.get(id));
    if (way.length === 0 || way.includes(undefined) || typeof target !== 'string') return target;
    return [...way, ...(target === 'body' ? [] : [target])].join(' >> ');
  }

  async #nameOf(frameId: string): Promise<string | undefined> {
    const parent = this.#worlds.get(this.#parents.get(frameId) ?? '');
    const owner =
      parent && this.#link.call<{ backendNodeId: number }>('DOM.getFrameOwner', { frameId }, parent.sessionId);
    const node = owner && (await bestEffort(owner, PATIENCE_MS));
    return z
      .string()
      .optional()
      .parse(node && (await this.callOn(parent, node.backendNodeId, 'nameFrame')));
  }

  async #evaluate({ sessionId, contextId }: World, expression: string, returnByValue: boolean) {
    const call = this.#link.call<Evaluated>('Runtime.evaluate', { expression, contextId, returnByValue }, sessionId);
    return (await bestEffort(call, PATIENCE_MS))?.result;
  }
}
