import { addressOf, changesSite } from '../activities/browser/gate/requests.ts';
import { pageScript } from '../project/chrome/ask-page.ts';
import { openSession } from '../project/chrome/attach-tab.ts';
import type { CdpLink, CdpMessage, TabInfo } from '../project/chrome/cdp-link.ts';
import { isSameSite } from '../project/chrome/same-site.ts';
import { bestEffort } from '../project/system/poll.ts';
import { Frames, type World } from './frames.ts';
import { type Write, withoutLogin } from './gesture.ts';
import { type Message, messageSchema } from './messages.ts';
import type { Recording } from './recording.ts';

const WORLD = 'pawl-recorder';
const MOST_BODY_BYTES = 2_000_000;
/** GraphQL reads by POST. */
const GRAPHQL_READ = /"query"\s*:\s*"\s*(query\b|\{)/;

/** The parts of Chrome's events that are read here. */
interface Events {
  'Target.targetCreated': { targetInfo: TabInfo };
  'Target.targetDestroyed': { targetId: string };
  'Target.attachedToTarget': { sessionId: string; targetInfo: TabInfo };
  'Runtime.executionContextCreated': { context: { id: number; name: string; auxData: { frameId: string } } };
  'Runtime.bindingCalled': { executionContextId: number; payload: string };
  'Page.frameAttached': { frameId: string; parentFrameId: string };
  'Page.frameRequestedNavigation': { frameId: string };
  'Page.frameStartedNavigating': { frameId: string; url: string };
  'Page.frameNavigated': { frame: { id: string; parentId?: string; url: string; urlFragment?: string } };
  'Page.navigatedWithinDocument': { frameId: string; url: string };
  'Page.fileChooserOpened': { frameId: string; backendNodeId?: number };
  'Page.downloadWillBegin': { suggestedFilename: string };
  'Page.javascriptDialogOpening': { type: string };
  'Page.javascriptDialogClosed': { result: boolean; userInput: string };
  'Network.requestWillBeSent': {
    requestId: string;
    type?: string;
    documentURL: string;
    request: { method: string; url: string; postData?: string; hasPostData?: boolean };
  };
  'Network.responseReceived': { requestId: string; response: { status: number } };
  'Network.loadingFailed': { requestId: string };
  'Network.webSocketFrameSent': { response: { payloadData: string } };
}
type Handlers = { [Name in keyof Events]: (event: Events[Name], sessionId: string, tab: string) => unknown };

export interface TabHandlers {
  onMessage(message: Message, world: World): Promise<void>;
  onWorld(world: World): void;
  /** Something has happened that may have changed the recording. */
  onChange(): void;
  onTabClosed(): void;
  say(text: string): void;
}

/** Follows a tab, its frames and its popups, and tells a `Recording` what happens there. It changes no request. */
export class TabWatcher {
  readonly frames: Frames;
  /** The writes that have no answer yet. */
  readonly waiting = new Map<string, Write>();

  readonly #link: CdpLink;
  readonly #recording: Recording;
  readonly #listener: TabHandlers;
  /** By session. */
  readonly #tabs = new Map<string, string>();
  readonly #contexts = new Map<string, World>();
  /** The tabs whose page has asked for the navigation that comes next. */
  readonly #sentOn = new Set<string>();
  #mainTab?: string;
  #dialog?: string;
  #handled: Promise<unknown> = Promise.resolve();

  constructor(link: CdpLink, recording: Recording, listener: TabHandlers) {
    this.#link = link;
    this.#recording = recording;
    this.#listener = listener;
    this.frames = new Frames(link);
  }

  /** Resolves once the events so far have reached the recording. */
  get caughtUp(): Promise<unknown> {
    return this.#handled;
  }

  /** @returns Chrome's reason, if the page could not be loaded. */
  async open(tab: string, url: string): Promise<string | undefined> {
    await this.#link.call('Target.setDiscoverTargets', { discover: true });
    this.#mainTab = tab;
    this.#link.on('message', (message) => this.#hear(message));
    const sessionId = await openSession(this.#link, tab);
    await this.#enter(sessionId, tab);
    return (await this.#link.call<{ errorText?: string }>('Page.navigate', { url }, sessionId)).errorText;
  }

  async #enter(sessionId: string, tab: string): Promise<void> {
    this.#tabs.set(sessionId, tab);
    const source = pageScript('recorder');
    const calls: [string, CdpMessage['params']?][] = [
      ['Page.enable', { enableFileChooserOpenedEvent: true }],
      ['Runtime.enable'],
      ['Network.enable', { maxPostDataSize: MOST_BODY_BYTES }],
      ['Runtime.addBinding', { name: 'tellPawl', executionContextName: WORLD }],
      ['Page.addScriptToEvaluateOnNewDocument', { source, worldName: WORLD, runImmediately: true }],
      [
        'Target.setAutoAttach',
        { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter: [{ type: 'iframe' }] },
      ],
      ['Runtime.runIfWaitingForDebugger'],
    ];
    await Promise.all(calls.map(([method, params]) => this.#link.call(method, params, sessionId)));
  }

  /** Events are handled one at a time, since a request belongs to the gesture that was reported ahead of it. */
  #hear({ method = '', params, sessionId = '' }: CdpMessage): void {
    const handler = this.#handlers[method as keyof Events];
    const tab = this.#tabs.get(sessionId);
    if (!handler || (sessionId !== '' && tab === undefined)) return;
    const handle = async () => {
      await handler(params as never, sessionId, tab ?? '');
      if (!/^(Network|Runtime\.exec)/.test(method)) this.#listener.onChange();
    };
    this.#handled = this.#handled.then(handle).catch((error) => {
      if (!this.#link.closed.aborted) this.#listener.say(`Something was not recorded: ${error}`);
    });
  }

  readonly #handlers: Handlers = {
    'Target.targetCreated': ({ targetInfo: { type, targetId, openerId = '', url } }) => {
      if (type !== 'page') return;
      if (![...this.#tabs.values()].includes(openerId))
        return this.#listener.say('A tab that you open yourself is not recorded.');
      this.#recording.notePopup(targetId, url);
      // A tab that only starts a download is gone at once.
      openSession(this.#link, targetId)
        .then((sessionId) => this.#enter(sessionId, targetId))
        .catch(() => {});
    },
    'Target.targetDestroyed': ({ targetId }) =>
      targetId === this.#mainTab ? this.#listener.onTabClosed() : this.#recording.noteClosed(targetId),
    'Target.attachedToTarget': ({ sessionId }, _, tab) => {
      if (tab) this.#enter(sessionId, tab).catch(() => {});
    },
    'Runtime.executionContextCreated': ({ context: { id, name, auxData } }, sessionId, tab) => {
      if (name !== WORLD) return;
      const world = { sessionId, contextId: id, frameId: auxData.frameId, tab };
      this.#contexts.set(`${sessionId} ${id}`, world);
      this.frames.noteWorld(world);
      this.#listener.onWorld(world);
    },
    'Runtime.bindingCalled': ({ executionContextId, payload }, sessionId) => {
      const world = this.#contexts.get(`${sessionId} ${executionContextId}`);
      return world && this.#listener.onMessage(messageSchema.parse(JSON.parse(payload)), world);
    },
    'Page.frameAttached': ({ frameId, parentFrameId }) => this.frames.noteFrame(frameId, parentFrameId),
    'Page.frameRequestedNavigation': ({ frameId }) => this.#sentOn.add(frameId),
    'Page.frameStartedNavigating': ({ frameId, url }, _, tab) => {
      if (frameId !== tab || this.#sentOn.delete(tab)) return;
      const isUsers = tab === this.#mainTab || this.#recording.last?.tab === tab;
      if (isUsers && /^https?:/.test(url)) this.#recording.add({ verb: 'open', url: withoutLogin(url) }, tab);
    },
    'Page.frameNavigated': ({ frame: { id, parentId, url, urlFragment = '' } }, _, tab) => {
      if (parentId) this.frames.noteFrame(id, parentId);
      if (id === tab) this.#recording.noteAddress(tab, withoutLogin(url + urlFragment), true);
    },
    'Page.navigatedWithinDocument': ({ frameId, url }, _, tab) => {
      this.#sentOn.delete(frameId);
      if (frameId === tab) this.#recording.noteAddress(tab, withoutLogin(url), false);
    },
    'Page.fileChooserOpened': ({ frameId, backendNodeId }) => {
      const world = this.frames.worldOf(frameId);
      return world && backendNodeId && this.frames.callOn(world, backendNodeId, 'watchFileInput');
    },
    'Page.downloadWillBegin': ({ suggestedFilename }, _, tab) => {
      if (!this.#recording.noteDownload(suggestedFilename)) this.#unrecorded('a download that no click started', tab);
    },
    'Page.javascriptDialogOpening': ({ type }) => {
      this.#dialog = type;
    },
    'Page.javascriptDialogClosed': ({ result, userInput }, _, tab) => {
      if (result && (this.#dialog === 'confirm' || this.#dialog === 'prompt')) this.#recording.noteAcceptedDialog();
      if (result && userInput) this.#unrecorded("the text typed into the browser's own dialog", tab);
    },
    'Network.requestWillBeSent': async ({ requestId, type = '', request, documentURL }, sessionId) => {
      const { method, url, hasPostData } = request;
      Object.assign(this.waiting.get(requestId) ?? {}, { wasRedirected: true });
      if (method === 'GET' && /^(XHR|Fetch)$/.test(type)) this.#recording.fetched.add(addressOf(request));
      if (!changesSite(method) || !/^(Document|XHR|Fetch)$/.test(type)) return;
      const fetched =
        hasPostData &&
        request.postData === undefined &&
        this.#link.call<{ postData: string }>('Network.getRequestPostData', { requestId }, sessionId);
      const body = request.postData ?? (fetched ? (await bestEffort(fetched, 1000))?.postData : '') ?? '';
      if (GRAPHQL_READ.test(body)) return;
      const isForeign = type !== 'Document' && /^https?:/.test(documentURL) && !isSameSite(url, documentURL);
      const kind = type === 'Document' ? 'page' : 'request';
      const write = this.#recording.noteRequest({ method, url, kind }, body, { isForeign });
      if (!write) return;
      this.waiting.set(requestId, write);
      this.#listener.onChange();
    },
    'Network.responseReceived': ({ requestId, response: { status } }) => {
      Object.assign(this.waiting.get(requestId) ?? {}, { status });
      if (this.waiting.delete(requestId)) this.#listener.onChange();
    },
    'Network.loadingFailed': ({ requestId }) => this.waiting.delete(requestId),
    'Network.webSocketFrameSent': ({ response }) => {
      const message = { method: 'SEND', url: 'ws://site/', kind: 'message' } as const;
      if (this.#recording.noteRequest(message, response.payloadData, { isForeign: true })) this.#listener.onChange();
    },
  };

  #unrecorded(what: string, tab: string): void {
    this.#recording.add({ verb: 'unrecorded', what }, tab);
  }
}
