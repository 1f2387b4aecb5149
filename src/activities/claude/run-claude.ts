import { resolve } from 'node:path';
import { formatDuration } from '../../plan/duration.ts';
import { type AgentResult, LATEST_CLAUDE_SESSION } from '../../protocol/agent.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Usage } from '../../protocol/usage.ts';
import { addUsage } from '../../protocol/usage.ts';
import { earlierConversation, handleOf } from '../agent/handle.ts';
import { type Request, requestSchema } from '../agent/request.ts';
import { compileAnswerCheck, judgeAnswer, schemaInstruction } from '../llm/structured-answer.ts';
import { printTagged } from '../printed-tags.ts';
import { runProgram } from '../process/run-program.ts';
import { parseInput, type StepContext, StepError, type StepRunner } from '../step-runner.ts';
import { ownUsage } from './session-totals.ts';
import { ClaudeStream } from './stream.ts';
import { UnfinishedSession } from './unfinished-session.ts';
import { isUsageLimit, resetTime } from './usage-limit.ts';

/** The tools of claude's that wait for a person, who is not there. */
const DISALLOWED = 'EnterPlanMode,ExitPlanMode,AskUserQuestion,NotebookEdit';

const RESUMED =
  'Your work was interrupted, and now goes on. What your tools have done still stands, so do not do it again. ' +
  'A call that has no result may have taken effect: find out before you repeat it. Then finish the task.';

interface Call {
  prompt: string;
  session?: string;
  fork?: boolean;
}

/** Has the `claude` program work on a prompt, and on each repair that its answer needs. */
export const runClaude: StepRunner = async (input, context) => {
  const request = parseInput(requestSchema, input);
  refuseLoopSettings(request);
  const { system, prompt, schema, conversation } = request;
  const check = schema && (await compileAnswerCheck(schema));
  const streams: ClaudeStream[] = [];
  const sum = (part: 'turns' | 'toolCalls') => streams.reduce((total, stream) => total + stream[part], 0);
  const usages: Usage[] = [];
  const spent = () => usages.reduce(addUsage);
  const unfinished = new UnfinishedSession(request, context);
  const resumed = unfinished.read();
  let call: Call = {
    prompt: [system, prompt, schema && schemaInstruction(schema)].filter(Boolean).join('\n\n'),
    session: earlierConversation('claude', request),
    fork: !conversation?.continue,
  };
  if (resumed) {
    context.log('Its tools have acted, so it goes on in its session.');
    call = { prompt: RESUMED, session: resumed };
  }
  try {
    for (let repairs = 0; ; repairs++) {
      const stream = new ClaudeStream(context, request.printTag ? printTagged(request.printTag, context) : undefined);
      streams.push(stream);
      await callClaude(call, request, stream, unfinished, context).finally(() =>
        usages.push(ownUsage(context.project, stream, call.session)),
      );
      const { text, session = call.session } = stream;
      if (!session) throw new StepError('claude named no session. Check that `claude --version` is Claude Code.');
      const judged = judgeAnswer(text, check, repairs, context);
      if ('json' in judged) {
        unfinished.forget();
        const counts = { turns: sum('turns'), toolCalls: sum('toolCalls'), usage: { ...spent() } };
        const ending = { conversation: handleOf('claude', session), complete: true, stoppedBy: 'no_tool' };
        return { value: { text, json: judged.json, ...counts, ...ending } satisfies AgentResult, usage: spent() };
      }
      call = { prompt: judged.repair, session };
    }
  } catch (error) {
    // A call that failed before it told its cost counts as free, so that the other calls' cost is still reported.
    const usage = usages
      .map((usage) => ({ ...usage, usd: usage.usd ?? 0 }))
      .reduce<Usage>(addUsage, { inputTokens: 0, outputTokens: 0, usd: 0 });
    throw error instanceof StepError ? new StepError(error.message, { ...error.failure, usage }) : error;
  }
};

/** Fails on settings that only the built-in loop obeys. If claude ignored a limit on tools, it would have them all. */
function refuseLoopSettings({ role, tools, denyTools, observers, subAgents }: Request): void {
  const given = { role, tools, denyTools: denyTools[0], observers: observers[0], subAgents };
  const [key] = Object.entries(given).find(([, value]) => value !== undefined) ?? [];
  if (!key) return;
  throw new StepError(
    `claude has tools of its own, so pawl cannot hold it to "${key}". Remove that, or set "backend": "builtin".`,
    { code: 'permanent' },
  );
}

function argumentsFor({ session, fork }: Call, { skipPermissions, model, effort }: Request): string[] {
  const isLatest = session && handleOf('claude', session) === LATEST_CLAUDE_SESSION;
  return [
    ...['-p', '--output-format', 'stream-json', '--verbose'],
    ...(skipPermissions ? ['--dangerously-skip-permissions'] : ['--permission-mode', 'acceptEdits']),
    ...(model ? ['--model', model] : []),
    ...(effort ? ['--effort', effort] : []),
    ...(session ? [...(isLatest ? ['-c'] : ['--resume', session]), ...(fork ? ['--fork-session'] : [])] : []),
    ...['--disallowed-tools', DISALLOWED],
  ];
}

async function callClaude(
  call: Call,
  request: Request,
  stream: ClaudeStream,
  unfinished: UnfinishedSession,
  context: StepContext,
): Promise<void> {
  const { silenceMs } = request;
  const ended = new AbortController();
  const giveUp = () =>
    ended.abort(new Error(`claude printed nothing for ${formatDuration(silenceMs)}, so it was ended.`));
  const timer = silenceMs > 0 ? setTimeout(giveUp, silenceMs) : undefined;
  // claude refuses to start if this variable says that it runs inside another claude.
  const { CLAUDECODE, ...env } = context.env;
  const signal = AbortSignal.any([context.signal, ended.signal]);
  let isKept = false;
  const { problem, stderr, exitCode } = await runProgram(
    {
      name: 'claude',
      program: 'claude',
      args: argumentsFor(call, request),
      cwd: resolve(context.cwd, request.cwd ?? '.'),
      env,
      // The prompt goes by stdin: an argument holds at most 128 kB, and shows in every list of processes.
      stdin: context.mask(call.prompt),
      onStdout(chunk) {
        timer?.refresh();
        stream.add(chunk);
        if (isKept || !stream.acted || !stream.session) return;
        isKept = true;
        try {
          unfinished.keep(stream.session);
        } catch (error) {
          ended.abort(new Error(`claude was ended, as its session could not be noted: ${messageOf(error)}`));
        }
      },
    },
    { ...context, signal },
  ).finally(() => clearTimeout(timer));
  stream.end();

  const limit = [stream.error, problem && stderr].find((said) => said && isUsageLimit(said));
  if (limit) {
    const value = { usageLimit: true, resetsAt: resetTime(limit, Date.now(), env.TZ || undefined) };
    throw new StepError(`claude has hit its usage limit: ${limit.trim()}`, { code: 'permanent', status: 429, value });
  }
  if (!problem && !stream.error) return;
  const message = [problem, stream.error && `claude failed: ${stream.error}`].filter(Boolean).join('\n');
  if (call.prompt === RESUMED && /No conversation found/i.test(message)) {
    unfinished.forget();
    const advice = 'claude no longer has the session in which it acted. Look at what it did: a retry begins afresh.';
    throw new StepError(`${message}\n${advice}`, { code: 'permanent' });
  }
  const cutOff = signal.aborted ? 'timeout' : exitCode === null ? 'lost' : undefined;
  throw new StepError(message, { doubt: stream.acted ? cutOff : undefined });
}
