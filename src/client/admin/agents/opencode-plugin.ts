/** OpenCode has no hook that runs a command, so a plugin puts the summary into the system prompt. */
export const opencodePlugin = ([
  command,
  ...args
]: string[]) => `// Shows the agent \`pawl summary\`, as of each session's start.
import { execFile } from 'node:child_process';

const summaries = new Map();

function summaryFor(sessionID, cwd) {
  const summarise = (resolve) =>
    execFile(${JSON.stringify(command)}, ${JSON.stringify(args)}, { cwd, timeout: 30_000 }, (error, text) => resolve(error ? '' : text));
  if (!summaries.has(sessionID)) summaries.set(sessionID, new Promise(summarise).catch(() => ''));
  return summaries.get(sessionID);
}

// The summary joins the last part of the prompt, since some back ends refuse a second system message.
const joined = (text, summary) => (text ? text + '\\n\\n' + summary : summary);

export default {
  id: 'pawl',
  // OpenCode 2
  async setup({ session, location }) {
    await session.hook('context', async ({ sessionID, system }) => {
      const summary = await summaryFor(sessionID, location.directory);
      if (!summary) return;
      const last = system.pop();
      system.push({ type: 'text', ...last, text: joined(last?.text, summary) });
    });
  },
  // OpenCode 1
  server: async ({ directory }) => ({
    'experimental.chat.system.transform': async ({ sessionID }, { system }) => {
      const summary = await summaryFor(sessionID, directory);
      if (summary) system.push(joined(system.pop(), summary));
    },
  }),
};
`;
