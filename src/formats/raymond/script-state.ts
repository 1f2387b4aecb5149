import { type Agent, type Move, pause, type StateContext } from './agent.ts';
import { Fault } from './fault.ts';
import { NO_POLICY } from './frontmatter.ts';
import { readOutput } from './read-output.ts';
import { follow } from './transitions.ts';

type Env = Record<string, string>;

/** Linux allows one variable 128 kB, with its name. */
const LONGEST_VARIABLE_BYTES = 120_000;

/** Names that change which programs run, what they load, or where they connect to. */
const STEERING_NAMES = [
  /^(PATH|HOME|SHELL|SHELLOPTS|ENV|IFS|PS\d|PROMPT_COMMAND|GLOBIGNORE|EXECIGNORE|POSIXLY_CORRECT|TMPDIR|ZDOTDIR)$/,
  /^(EDITOR|VISUAL|PAGER|MANPAGER|BROWSER|CC|CXX|MAKEFLAGS|MAKEFILES|KUBECONFIG|HOSTALIASES|CLAUDECODE|WGETRC)$/,
  /^(BASH|PYTHON|PERL|RUBY|LESS(OPEN|CLOSE)|GO(FLAGS|PROXY|ROOT|PATH|ENV|TOOLCHAIN)|RUST(C|FLAGS))/,
  /^(LD|DYLD|GLIBC|GCONV|MALLOC|NODE|GIT|SSH|SUDO|SSL|OPENSSL|CURL|XDG|_?JAVA|JDK|LUA|GEM|BUNDLE|PIP|UV|CARGO)_/,
  /^(DOCKER|AWS|OPENAI|ANTHROPIC|CLAUDE|RAYMOND|PAWL)_/,
  /^(CD|CLASS|LOC|NLS|MAN|F|AWK|AWKLIB|LIBRARY_|PKG_CONFIG_)PATH$|^(TAR_OPTIONS|REQUESTS_CA_BUNDLE)$/,
  /^npm_config_|^(https?|ftp|all|no)_proxy$/i,
];

const fitsVariable = (text: string) => Buffer.byteLength(text) <= LONGEST_VARIABLE_BYTES && !text.includes('\0');

/** The environment of the agent's script, and what had to be left out of it. */
export function scriptEnvironment(
  agent: Agent,
  inherited: Env,
  files: { script: string; input?: string },
): { env: Env; warnings: string[] } {
  const warnings: string[] = [];
  // pawl may itself have been started by a state.
  const isStale = (name: string) => /^(CLAUDECODE|RAYMOND_(INPUT|RESULT|INPUT_FILE))$/.test(name);
  const env = Object.fromEntries(Object.entries(inherited).filter(([name]) => !isStale(name)));

  for (const [name, value] of Object.entries(agent.attributes)) {
    const isReserved = STEERING_NAMES.some((names) => names.test(name)) || (name in env && name === name.toUpperCase());
    const obstacle = isReserved
      ? 'a fork may not set that variable'
      : !fitsVariable(value) && 'no variable can hold it';
    if (obstacle) warnings.push(`The fork attribute "${name}" is not passed to ${agent.state}: ${obstacle}.`);
    else env[name] = value;
  }
  if (files.input !== undefined) env.RAYMOND_INPUT_FILE = files.input;
  if (agent.input !== null && fitsVariable(agent.input)) {
    Object.assign(env, { RAYMOND_INPUT: agent.input, RAYMOND_RESULT: agent.input });
  } else if (agent.input !== null) {
    warnings.push(`No variable can hold the input of ${agent.state}, so it is only in the file $RAYMOND_INPUT_FILE.`);
  }
  Object.assign(env, {
    RAYMOND_WORKFLOW_ID: agent.run.workflowId,
    RAYMOND_AGENT_ID: agent.id,
    RAYMOND_TASK_FOLDER: agent.taskFolder,
    RAYMOND_STATE_DIR: agent.scope,
    RAYMOND_STATE_FILE: files.script,
  });
  return { env, warnings };
}

/** The agent's next move after its script has exited with 0. @throws Fault */
export async function afterScript(stdout: string, agent: Agent, around: StateContext): Promise<Move> {
  try {
    return await follow(readOutput(stdout, NO_POLICY, agent, around.scope), agent, around);
  } catch (error) {
    if (error instanceof Fault && error.consequence === 'pause') return pause(agent, error.message, around);
    throw error;
  }
}
