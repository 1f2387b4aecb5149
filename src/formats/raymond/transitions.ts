import { basename, join, resolve } from 'node:path';
import { formatDuration, parseDuration } from '../../plan/duration.ts';
import { clip } from '../../protocol/clip.ts';
import { isPlainFileName, type QuestionFiles } from '../../protocol/question-files.ts';
import { quote } from '../wording.ts';
import type { Agent, Move, Question, ReturnPoint, StateContext } from './agent.ts';
import { moved, newAgent, pause, taskFolderOf } from './agent.ts';
import { Fault } from './fault.ts';
import { type Entry, stemOf } from './scope.ts';
import { isCall, isFork, isReset, type Tag, targetsWorkflow } from './tags.ts';

const DEEPEST_WORKFLOW_CALL = 4;
const SHORT_NAME_LENGTH = 6;
const SHOWN_RESULT_LENGTH = 100;

const FRESH = { conversation: null, borrowed: false };

/**
 * What the tags that `readOutput` yields do to an agent.
 *
 * @throws Fault
 */
export async function follow(tags: Tag[], agent: Agent, around: StateContext): Promise<Move> {
  const [tag] = tags;
  if (!tag || isFork(tag)) return fork(tags, agent, around);
  if (tag.name === 'result') return giveResult(tag.body, agent, around);
  if (tag.name === 'ask') return ask(tag, agent, around);

  const { scope, state } = await destinationOf(tag, around);
  const changes = isCall(tag) ? call(tag, agent) : isReset(tag) ? reset(tag, agent) : {};
  around.say(`  ${tag.name} -> ${targetsWorkflow(tag) ? `${scope.location}/` : ''}${state}`);
  return { kind: 'enter', agent: moved(agent, { ...changes, scope: scope.location, state, input: inputOf(tag) }) };
}

export function giveResult(payload: string, agent: Agent, { say }: StateContext): Move {
  const caller = agent.stack.at(-1);
  if (caller) {
    say(`  return -> ${caller.state}`);
    return { kind: 'enter', agent: moved(agent, { ...caller, stack: agent.stack.slice(0, -1), input: payload }) };
  }
  const shown = clip(payload, SHOWN_RESULT_LENGTH);
  say(shown ? `  => Result: ${JSON.stringify(shown)}` : '  => (terminated)');
  say(`Agent ${agent.id} terminated with result: ${payload.trim()}`);
  return { kind: 'end', result: payload };
}

const inputOf = ({ attributes }: Tag) => attributes.input || null;
const folderOf = ({ attributes: { cd } }: Tag, { cwd }: Agent) => (cd ? resolve(cwd, cd) : undefined);

async function destinationOf(tag: Tag, { scope, locate }: StateContext): Promise<Entry> {
  if (!targetsWorkflow(tag)) return { scope, state: tag.body, name: stemOf(tag.body) };
  return locate(tag.body).catch((error: unknown) => {
    throw error instanceof Fault
      ? new Fault(`<${tag.name}> cannot enter "${tag.body}". ${error.message}`, 'pause')
      : error;
  });
}

function call(tag: Tag, agent: Agent): Partial<Agent> {
  const { scope, conversation, borrowed, cwd, taskFolder, depth } = agent;
  const crosses = targetsWorkflow(tag);
  const state = tag.attributes.return;
  if (state === undefined) throw new Fault(`<${tag.name}> needs return="STATE".`, crosses ? 'pause' : 'fatal');
  if (tag.name === 'call-workflow' && tag.attributes.cd) {
    const why = 'a conversation is tied to its folder. Use <function-workflow>';
    throw new Fault(`<call-workflow> cannot have "cd": ${why}.`, 'pause');
  }
  if (crosses && depth >= DEEPEST_WORKFLOW_CALL) {
    throw new Fault(`Workflow calls may nest at most ${DEEPEST_WORKFLOW_CALL} deep.`, 'pause');
  }
  const caller: ReturnPoint = { scope, state, conversation, borrowed, cwd, taskFolder, depth };
  return {
    ...(tag.name.startsWith('call') ? { borrowed: conversation !== null } : FRESH),
    ...(crosses && { depth: depth + 1, cwd: folderOf(tag, agent) ?? cwd }),
    stack: [...agent.stack, caller],
  };
}

function reset(tag: Tag, agent: Agent): Partial<Agent> {
  const tasks = agent.counts.tasks + 1;
  const newTask = {
    taskFolder: taskFolderOf(agent.run, `${agent.id}_task${tasks}`),
    counts: { ...agent.counts, tasks },
  };
  return {
    ...FRESH,
    ...(tag.attributes.task === 'new' && newTask),
    ...(targetsWorkflow(tag) && { stack: [], depth: 0 }),
    cwd: folderOf(tag, agent) ?? agent.cwd,
  };
}

async function fork(tags: Tag[], parent: Agent, around: StateContext): Promise<Move> {
  const counts = structuredClone(parent.counts);
  const workers: Agent[] = [];
  for (const tag of tags) {
    const { next, cd, input, task, ...attributes } = tag.attributes;
    const crosses = targetsWorkflow(tag);
    if (next === undefined && !crosses) throw new Fault('<fork> needs next="STATE", where its parent goes on.');
    const { scope, state, name } = await destinationOf(tag, around);
    const short = [...name.toLowerCase()].slice(0, SHORT_NAME_LENGTH).join('');
    // The two kinds of fork count differently, and must not arrive at one id.
    const number = Math.max((counts.workers[short] ?? 0) + 1, crosses ? 0 : ++counts.forks);
    counts.workers[short] = number;
    workers.push(
      newAgent(`${parent.id}_${short}${number}`, parent.run, {
        scope: scope.location,
        state,
        input: inputOf(tag),
        attributes: crosses ? {} : attributes,
        cwd: folderOf(tag, parent) ?? (crosses ? parent.cwd : parent.run.launchFolder),
        depth: parent.depth,
        ...(task === 'inherit' && { taskFolder: parent.taskFolder }),
      }),
    );
  }
  const state = tags[0]?.attributes.next ?? parent.state;
  for (const worker of workers) around.say(`  ++ ${worker.state} -> ${worker.id}`);
  around.say(`  fork next -> ${state}`);
  const starts = workers.map((agent): Move => ({ kind: 'enter', agent }));
  return { kind: 'enter', agent: moved(parent, { state, counts }), workers: starts };
}

type Attributes = Tag['attributes'];

/** @throws Fault */
function ask({ body, attributes }: Tag, agent: Agent, around: StateContext): Move {
  const { next, timeout, timeout_next: timeoutNext = null } = attributes;
  if (next === undefined) throw new Fault('<ask> needs next="STATE", which gets the answer.');
  if (!around.settings.mayAsk) return pause(agent, 'It asks a question, but the run has --on-ask reject.', around);

  const asks = agent.counts.asks + 1;
  const id = `ask_${agent.id}_${asks}`;
  const upload = uploadOf(attributes, join(agent.taskFolder, 'asks', id));
  const shown = listOf(attributes.display_files).map((entry) => shownFile(entry, agent, around));
  const files = upload || shown.length > 0 ? { upload, shown } : null;
  const question = { id, text: body.trim(), next, timeoutMs: timeout ? msOf(timeout) : null, timeoutNext, files };
  around.say(`  ask -> ${next}: ${question.text}`);
  return { kind: 'ask', agent: { ...agent, counts: { ...agent.counts, asks } }, question };
}

/** @param answer Null if none came in time. @throws Fault */
export function afterQuestion(question: Question, answer: string | null, agent: Agent): Move {
  const state = answer === null ? question.timeoutNext : question.next;
  if (state !== null) return { kind: 'enter', agent: moved(agent, { state, input: answer ?? '', askId: question.id }) };
  const time = formatDuration(question.timeoutMs ?? 0);
  throw new Fault(`The question of ${agent.state} timed out after ${time}, and its <ask> has no timeout_next.`);
}

/** Such as `30m` or `1h30m`. */
function msOf(timeout: string): number {
  const parts = timeout.split(/(?<=[a-z])(?=\d)/).map(parseDuration);
  if (parts.includes(undefined))
    throw new Fault(`The timeout ${quote(timeout)} of <ask> must be such as 30m, 24h or 7d.`);
  return parts.reduce<number>((sum, ms = 0) => sum + ms, 0);
}

const listOf = (text = '', separator = ',') => text.split(separator).flatMap((part) => part.trim() || []);

function splitAtColon(entry: string): [string, string] {
  const [head = '', ...rest] = entry.split(':');
  return [head.trim(), rest.join(':').trim()];
}

function uploadOf(attributes: Attributes, folder: string): QuestionFiles['upload'] {
  const slots = listOf(attributes.upload_slots)
    .map(splitAtColon)
    .map(([name, types]) => ({ name, types: listOf(types, '|') }));
  const bad = slots.find(
    ({ name }, index) => !isPlainFileName(name) || slots.findIndex((s) => s.name === name) < index,
  );
  if (bad) throw new Fault(`The upload slot ${quote(bad.name)} needs a file name of its own, without a path.`);
  const isBucket = attributes.upload_bucket === 'true';
  if (isBucket && slots.length > 0) throw new Fault('<ask> can have upload_slots or upload_bucket, but not both.');
  if (!isBucket) return slots.length > 0 ? { folder, slots } : undefined;

  const limit = (key: string) => {
    const text = attributes[key];
    if (text && !/^\d+$/.test(text)) throw new Fault(`${key} of <ask> must be a whole number, but is ${quote(text)}.`);
    return Number(text) || undefined;
  };
  return {
    folder,
    types: listOf(attributes.upload_mime),
    maxCount: limit('upload_max_count'),
    maxBytes: limit('upload_max_size'),
    maxTotalBytes: limit('upload_max_total_size'),
  };
}

function shownFile(entry: string, { taskFolder }: Agent, { realPath }: StateContext) {
  const [written, label] = splitAtColon(entry);
  const path = realPath(resolve(taskFolder, written));
  if (path.startsWith(`${realPath(taskFolder)}/`)) return { path, label: label || basename(written) };
  throw new Fault(`display_files of <ask> names ${quote(written)}, which is outside the task folder ${taskFolder}.`);
}
