/** OpenCode has no hook that runs a command, so a plugin puts the summary into the system prompt. */
export const opencodePlugin = ([
  command,
  ...args
]: string[]) => `// Shows the agent \`pawl summary\`, as of each session's start.
import { execFile } from 'node:child_process';

export const PawlSummary = async ({ directory }) => {
  const summaries = new Map();
  const summarise = () =>
    new Promise((resolve) => {
      const options = { cwd: directory, timeout: 30_000 };
      execFile(${JSON.stringify(command)}, ${JSON.stringify(args)}, options, (error, text) => resolve(error ? '' : text));
    });

  return {
    'experimental.chat.system.transform': async ({ sessionID }, { system }) => {
      if (!summaries.has(sessionID)) summaries.set(sessionID, summarise());
      const summary = await summaries.get(sessionID);
      if (summary) system.push(summary);
    },
  };
};
`;
