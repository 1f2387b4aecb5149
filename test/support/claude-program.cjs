#!/usr/bin/env node
// Stands in for the `claude` program. See claude.ts.
const { randomUUID } = require('node:crypto');
const { appendFileSync, existsSync, readFileSync } = require('node:fs');

const args = process.argv.slice(2);
const option = (name) => (args.includes(name) ? args[args.indexOf(name) + 1] : undefined);
const print = (line) => console.log(typeof line === 'string' ? line : JSON.stringify(line));

function refuse(message) {
  console.error(message);
  process.exit(1);
}

if (!args.includes('-p') || option('--output-format') !== 'stream-json' || !args.includes('--verbose')) {
  refuse('Error: --output-format=stream-json needs --print and --verbose');
}

const log = `${__filename}.calls`;
const calls = readFileSync(log, 'utf8')
  .split('\n')
  .filter(Boolean)
  .map((line) => JSON.parse(line));
const prompt = readFileSync(0, 'utf8');
const resumed = option('--resume');
const earlier = calls.findLast(({ session, cwd }) => session === resumed && cwd === process.cwd());
if (resumed && !earlier) refuse(`No conversation found with session ID: ${resumed}`);
const session = resumed && !args.includes('--fork-session') ? resumed : randomUUID();
const history = earlier ? [...earlier.history, earlier.prompt] : [];
const script = JSON.parse(readFileSync(`${__filename}.script`, 'utf8')).map((turn) =>
  typeof turn === 'string' ? { result: turn } : turn,
);
const matching = (text) => script.find(({ when }) => when && text.includes(when));
const inOrder = script.filter(({ when }) => !when);
const turn = matching(prompt) ?? inOrder[calls.filter((one) => !matching(one.prompt)).length] ?? inOrder.at(-1);
const {
  result,
  say = result ? [result] : [],
  isError = false,
  cost = 0.01,
  lines = [],
  stderr,
  exit,
  waitFor,
} = turn ?? {};
const { errors, interim = [], version = '2.1.290', subAgentTokens = 0 } = turn ?? {};
const results = [...interim, ...(result === undefined && !errors ? [] : [result])];

// From 2.1.277 on, a resumed or forked session goes on from the totals that it had saved.
const zero = { usd: 0, turns: 0, subAgentTokens: 0 };
const saved = (version.localeCompare('2.1.277', 'en', { numeric: true }) >= 0 && earlier?.totals) || zero;
const totalsAfter = (turns) => ({
  usd: saved.usd + (turns && (cost * turns) / results.length),
  turns: saved.turns + turns,
  subAgentTokens: saved.subAgentTokens + subAgentTokens,
});
const call = {
  totals: totalsAfter(results.length),
  args,
  prompt,
  cwd: process.cwd(),
  pid: process.pid,
  nested: 'CLAUDECODE' in process.env,
  session,
  history,
};
appendFileSync(log, `${JSON.stringify(call)}\n`);

if (!turn) refuse(`The script has no turn for: ${prompt}`);

print({ type: 'system', subtype: 'init', session_id: session, claude_code_version: version });
for (const text of say)
  print({ type: 'assistant', message: { content: [{ type: 'text', text }] }, session_id: session });
for (const name of turn.uses ?? [])
  print({ type: 'assistant', message: { content: [{ type: 'tool_use', name, input: {} }] }, session_id: session });

function finish() {
  if (waitFor && !existsSync(waitFor)) return setTimeout(finish, 50);
  lines.forEach(print);
  const usage = { input_tokens: 10, cache_creation_input_tokens: 20, cache_read_input_tokens: 30, output_tokens: 5 };
  for (const [index, text] of results.entries()) {
    const { usd, turns, subAgentTokens } = totalsAfter(index + 1);
    const isLast = index === results.length - 1;
    const main = { inputTokens: 10, cacheCreationInputTokens: 20, cacheReadInputTokens: 30, outputTokens: 5 };
    for (const name in main) main[name] *= turns;
    print({
      type: 'result',
      ...(isLast && errors
        ? { subtype: 'error_during_execution', is_error: true, errors }
        : { subtype: 'success', is_error: isLast && isError, result: text }),
      num_turns: 1,
      session_id: session,
      total_cost_usd: usd,
      usage,
      modelUsage: { main, small: { inputTokens: subAgentTokens, outputTokens: 0 } },
    });
  }
  if (stderr) console.error(stderr);
  process.exitCode = exit ?? (isError || errors ? 1 : 0);
}
finish();
