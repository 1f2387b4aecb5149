import type { LookupAddress } from 'node:dns';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Dispatcher } from 'undici';
import { formatDuration } from '../../plan/duration.ts';
import type { StepResult } from '../../plan/step-outcome.ts';
import { GATEWAY_STATUSES } from '../../protocol/http.ts';
import { linksIn, permalinkOf } from '../../protocol/receipt.ts';
import type { Parsing } from '../data/readers.ts';
import { fileFailure, resolveFile } from '../files/file-failure.ts';
import { checkReplaceable, replaceFile } from '../files/replace-file.ts';
import { asksForPassword, concernsLogin, isLoginUrl } from '../login-page.ts';
import { saysNo } from '../says-no.ts';
import { parseInput, type StepContext, StepError, type StepRunner } from '../step-runner.ts';
import { headOf } from '../value-text.ts';
import { chooseProxy } from './choose-proxy.ts';
import { isDropped, networkCause, provesUnsent } from './network-cause.ts';
import {
  bodyOf,
  expectsStatus,
  mismatchOf,
  type ReplyValue,
  readReply,
  replyHead,
  resultOf,
  UnreadableReplyError,
} from './reply.ts';
import {
  buildRequest,
  describeRequest,
  type HttpInput,
  type HttpRequest,
  httpSchema,
  onlyReads,
  parseHttpUrl,
  redirectOf,
} from './request.ts';
import { Transport } from './transport.ts';

const MAX_REDIRECTS = 10;
const EXCERPT_LENGTH = 300;

interface Call {
  context: StepContext;
  transport: Transport;
  expect: HttpInput['expect'];
  saveTo: string | undefined;
  parsing?: Parsing;
  isWrite: boolean;
  /** Bytes that are not text do not fail the request. */
  loosely?: boolean;
  /** Where the request has been redirected, in order. */
  hops: string[];
}

export const runHttp: StepRunner = (input, context) => runHttpAt(undefined, input, context);

/** @param addresses Where to connect, in place of what the host's name resolves to by then. */
export async function runHttpAt(
  addresses: LookupAddress[] | undefined,
  ...[rawInput, context]: Parameters<StepRunner>
): ReturnType<StepRunner> {
  // All that can fail on this side comes ahead of `intend`, after which a failure leaves the effect in doubt.
  const input = parseInput(httpSchema, rawInput);
  const request = await buildRequest(input, context);
  const saveTo = input.saveTo && resolveFile('write', input.saveTo, context.cwd);
  if (saveTo) await checkReplaceable(saveTo).catch((error) => Promise.reject(fileFailure('write', saveTo, error)));
  chooseProxy(request.url, context);
  const repeatable = onlyReads(request) && !context.once;
  const transport = await Transport.open({ fresh: !repeatable, addresses });
  const parsing = input.parse && { parse: input.parse, sheet: input.sheet };
  const loosely = context.planVersion === 1;
  const call = {
    context,
    transport,
    expect: input.expect,
    saveTo,
    parsing,
    isWrite: !onlyReads(request),
    loosely,
    hops: [],
  };

  try {
    context.signal.throwIfAborted();
    await context.aboutToAct?.();
    await context.once?.intend();
    const result = await (repeatable ? exchangeWithRetries(request, call) : exchange(request, call));
    refuseLoginPage(result.value as ReplyValue, request, call);
    const denial = context.once && denialIn(result.value as ReplyValue, request, context);
    if (context.once) result.value = withPermalink(result.value as ReplyValue, request);
    return { ...result, ...(onlyReads(request) && { onlyRead: true }), ...(denial && { denial }) };
  } finally {
    await transport.close();
  }
}

/** A receipt does not say which site gave it, so an address that is only a path is completed here, as `url`. */
function withPermalink(value: ReplyValue, { url }: HttpRequest) {
  const path = permalinkOf(value) ? undefined : linksIn(value).find((link) => /^\/(?![/\\])\S+$/.test(link));
  return path ? { ...value, url: url.origin + path } : value;
}

/** One uncached GET for a proof, whatever its status. */
export async function fetchPage(input: HttpInput, context: StepContext) {
  const request = await buildRequest({ ...input, headers: { 'cache-control': 'no-cache', ...input.headers } }, context);
  const transport = await Transport.open({ fresh: false });
  const call: Call = { context, transport, expect: null, saveTo: undefined, isWrite: false, loosely: true, hops: [] };
  const { status, headers, text } = (await exchange(request, call).then(
    ({ value }) => value,
    (error) => {
      if (error instanceof StepError && (error.failure.status ?? 0) >= 400) return error.failure.value;
      throw error;
    },
  )) as ReplyValue;
  return { status, served: { url: call.hops.at(-1) ?? input.url, type: String(headers['content-type']), text } };
}

/** A write that is sent on to a login page was not let in, although the page itself comes with a 200. */
function refuseLoginPage(value: ReplyValue, request: HttpRequest, { context, hops }: Call): void {
  const [first] = hops;
  if (onlyReads(request) || !first || concernsLogin(request.url.href) || context.planVersion === 1) return;
  if (!hops.some(isLoginUrl) && !asksForPassword(value.text)) return;
  const message = `${describeRequest(request)} was sent on to a login page. Renew its credentials.`;
  // It may be only the page that shows success that wants a login, or that has a password field.
  throw new StepError(message, { value, doubt: isLoginUrl(first) ? undefined : 'wrote' });
}

function denialIn({ status, headers, json, text }: ReplyValue, request: HttpRequest, { mask }: StepContext) {
  const location = typeof headers.location === 'string' ? parseHttpUrl(headers.location, request.url) : undefined;
  if (status >= 300 && location && isLoginUrl(location.href) && !concernsLogin(request.url.href)) {
    return `${describeRequest(request)} was sent on to a login page. Renew its credentials.`;
  }
  if (status < 300 && saysNo(json)) return `${describeRequest(request)} answered ${headOf(text, EXCERPT_LENGTH, mask)}`;
}

async function exchangeWithRetries(request: HttpRequest, call: Call): Promise<StepResult> {
  const { signal, log } = call.context;
  for (let attempt = 1; ; attempt++) {
    try {
      return await exchange(request, call);
    } catch (error) {
      const delay = error instanceof StepError ? retryDelay(error, attempt) : undefined;
      if (delay === undefined || signal.aborted) throw error;
      log(`${(error as StepError).message.split('\n', 1)} Trying again in ${formatDuration(delay)}.`);
      await sleep(delay, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}

/** One request, the redirects that it leads to, and the last reply. */
async function exchange(first: HttpRequest, call: Call): Promise<StepResult> {
  const { context, transport, expect } = call;
  let request = first;
  let proxy: URL | undefined;
  let head: ReplyValue | undefined;
  const describe = () =>
    describeRequest(first) +
    (request === first ? '' : ` (redirected to ${describeRequest(request)})`) +
    (proxy ? ` through the proxy ${proxy.host}` : '');

  try {
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      head = undefined;
      proxy = chooseProxy(request.url, context);
      const reply = await transport.send(request, proxy, context.signal);
      // An error on a body that nobody reads yet would take the worker down.
      reply.body.on('error', () => {});
      head = replyHead(reply);
      // A redirect may lead to a receipt or to a login page, so it cannot tell that the effect happened.
      const next =
        context.once || expectsStatus(expect, head.status)
          ? undefined
          : redirectOf(request, head.status, head.headers.location, context.planVersion);
      if (!next) return await accept(reply, request.url, call, describe()).finally(() => reply.body.destroy());
      reply.body.destroy();
      call.hops.push(next.url.href);
      request = next;
    }
    throw new Error(`there were more than ${MAX_REDIRECTS} redirects`);
  } catch (error) {
    // The site has taken the first request, whatever has become of the page that it pointed to.
    if (error instanceof StepError && request !== first) error.failure.doubt = 'lost';
    if (error instanceof StepError) throw error;
    const cause = context.signal.aborted ? context.signal.reason : error;
    const fate =
      request === first && provesUnsent(cause) ? ({ code: 'unsent' } as const) : ({ doubt: 'lost' } as const);
    const details = { ...fate, status: head?.status, value: head };
    const what =
      cause instanceof UnreadableReplyError
        ? `answered ${head?.status}, but its reply cannot be read: ${cause.message}`
        : `failed: ${networkCause(cause)}.`;
    throw new StepError(`${describe()} ${what}`, details, { cause });
  }
}

async function accept(
  reply: Dispatcher.ResponseData,
  { origin, pathname }: URL,
  { context, expect, saveTo, parsing, isWrite, loosely }: Call,
  description: string,
): Promise<StepResult> {
  const head = replyHead(reply);
  const mismatch = mismatchOf(head, expect);
  if (mismatch) {
    const value = await readReply(reply, context.signal).catch(() => head);
    const advice = context.once && head.headers.location && head.status < 400 ? adviseOnRedirect(head.status) : '';
    const excerpt = headOf(value.text.trim(), EXCERPT_LENGTH, context.mask);
    const message = `${description} answered ${mismatch}.${advice}\n${excerpt}`;
    const doubt = GATEWAY_STATUSES.includes(value.status) ? 'lost' : undefined;
    throw new StepError(message.trim(), { status: value.status, value, doubt });
  }
  if (!saveTo && loosely) return { value: await readReply(reply, context.signal) };
  if (!saveTo)
    return resultOf(reply, { parsing: parsing && { ...parsing, url: origin + pathname }, isWrite }, context.signal);

  try {
    await replaceFile(saveTo, bodyOf(reply));
  } catch (error) {
    const isOfReply = error === reply.body.errored || error instanceof UnreadableReplyError;
    throw isOfReply ? error : fileFailure('write', saveTo, error);
  }
  return { value: { ...head, path: saveTo } };
}

function adviseOnRedirect(status: number): string {
  return ` A "once" step follows no redirect. If this one means success, add "expect": {"status": ${status}}.`;
}

const MAX_ATTEMPTS = 4;
const FIRST_DELAY_MS = 250;
/** A server that asks for a longer pause gets no early request; the step fails instead. */
const MAX_RETRY_AFTER_MS = 60_000;

/** Milliseconds to wait before a failed GET is sent again; undefined if it should not be. */
function retryDelay({ failure, cause }: StepError, attempt: number): number | undefined {
  const { status = 0 } = failure;
  if (attempt >= MAX_ATTEMPTS || !(status === 429 || status >= 500 || isDropped(cause))) return undefined;
  const asked = parseRetryAfter(String((failure.value as ReplyValue | undefined)?.headers['retry-after'] ?? ''));
  return asked > MAX_RETRY_AFTER_MS ? undefined : Math.max(asked, FIRST_DELAY_MS * 2 ** (attempt - 1));
}

function parseRetryAfter(header: string): number {
  return (/^[\d.]+$/.test(header.trim()) ? Number(header) * 1000 : Date.parse(header) - Date.now()) || 0;
}
