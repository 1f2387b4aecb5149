import { join } from 'node:path';
import { runLlm } from '../activities/llm/run-llm.ts';
import { type StepContext, StepError } from '../activities/step-runner.ts';
import { MANUAL } from '../client/definitions/schema-parts.ts';
import { formatProblem, inReadingOrder, isError, type Problem } from '../formats/problem.ts';
import { parseSource } from '../formats/source/parse-source.ts';
import { type CatalogEntry, checkDefinition, listDefinitions } from '../project/catalog/catalog.ts';
import { openNative } from '../project/catalog/formats/native.ts';
import { packageRoot } from '../project/folder/build.ts';
import { withDotEnv } from '../project/folder/dot-env.ts';
import { masker } from '../project/folder/mask.ts';
import type { Project } from '../project/folder/project.ts';
import { readText } from '../project/system/read-text.ts';
import { PawlError } from '../protocol/errors.ts';
import { isMap } from '../protocol/value.ts';

const MAX_REPAIRS = 3;
const ANSWER_TIMEOUT_MS = 600_000;
const PAGES = [...MANUAL, 'how-to/ask-a-model', 'how-to/run-an-agent'];

const INSTRUCTIONS = `You write one workflow definition for pawl, whose manual follows. Answer with its YAML alone.
Use only the keys, steps and functions in the manual. Put what the user may want to change in "config".
Refer to a secret as \${NAME}. Give a step with a side effect "once", a script or browser step that changes nothing "readOnly", and a loop over things to act on "dedup".
Put an "approve" step ahead of publishing text that a model wrote.`;

export interface DefinitionRequest {
  id: string;
  description: string;
  /** Default: OPENAI_MODEL. */
  model?: string;
  env: NodeJS.ProcessEnv;
  log(text: string): void;
}

export interface WrittenDefinition {
  /** YAML that has no errors. */
  text: string;
  warnings: Problem[];
  repairs: number;
}

/** Has a model write a native definition, and repair it until it validates. Nothing is saved or run. */
export async function writeDefinition(project: Project, request: DefinitionRequest): Promise<WrittenDefinition> {
  const { id, description, log } = request;
  const task = `Write the definition with the id "${id}". It must do this:\n${description}`;
  const system = [
    INSTRUCTIONS,
    ...PAGES.map((page) => readText(join(packageRoot, `docs/${page}.md`))),
    callables(project, id),
  ];
  let prompt = task;
  for (let repairs = 0; ; repairs++) {
    const text = yamlIn(await ask(project, request, system.join('\n\n'), prompt));
    const problems = check(project, id, text);
    if (!problems.some(isError)) return { text, warnings: problems, repairs };

    const listed = problems.map(formatProblem).join('\n');
    if (repairs === MAX_REPAIRS) {
      throw new PawlError(
        'invalid-definition',
        `Nothing was saved: after ${MAX_REPAIRS} repairs the model's definition still has errors.\n${listed}\n` +
          `Its last draft:\n${text}\nDescribe the work in more detail, or name a stronger --model.`,
      );
    }
    log(`The draft has problems, so the model is asked to repair it:\n${listed}`);
    prompt = `${task}\n\nYour last draft:\n${text}\nIt has these problems:\n${listed}\n\nAnswer with the whole corrected YAML.`;
  }
}

function callables(project: Project, ownId: string): string {
  const line = ({ id, description, definition }: CatalogEntry) => {
    const keys = isMap(definition) && isMap(definition.config) ? Object.keys(definition.config) : [];
    return `- ${id} (with: ${keys.join(', ') || 'nothing'}): ${description ?? ''}`;
  };
  const lines = listDefinitions(project)
    .filter(({ id, callable }) => callable && id !== ownId)
    .map(line);
  return `# The definitions that "call" can name\n${lines.join('\n') || 'None.'}`;
}

async function ask(project: Project, request: DefinitionRequest, system: string, prompt: string): Promise<string> {
  const env = withDotEnv(project, request.env);
  const model = request.model ?? env.OPENAI_MODEL;
  if (!model?.trim()) {
    throw new PawlError(
      'usage',
      "A native definition takes a model. Add --model, or set OPENAI_MODEL in the project's .env.",
    );
  }
  const mask = masker(env, {}, []);
  const context: StepContext = {
    project,
    env,
    runId: 'gen',
    step: 'gen',
    visit: 'gen',
    cwd: project.root,
    signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS),
    log: (text) => request.log(mask(text)),
    mask,
    rehearse: false,
  };
  try {
    const { value } = await runLlm({ system: mask(system), prompt: mask(prompt), model }, context);
    return isMap(value) ? String(value.text) : '';
  } catch (error) {
    throw error instanceof StepError
      ? new PawlError('environment', `Nothing was saved. ${mask(error.message)}`)
      : error;
  }
}

/** Models like to put a fence around it, and a sentence around that. */
function yamlIn(answer: string): string {
  return `${(/^```\w*\r?\n(.*?)^```/ms.exec(answer)?.[1] ?? answer).trimEnd()}\n`;
}

function check(project: Project, id: string, text: string): Problem[] {
  const file = `definitions/${id}.yaml`;
  const source = parseSource(file, text);
  const entry = openNative(project, join(project.root, file), source);
  const misnamed: Problem = { severity: 'error', file, ...source.locate(['id']), message: `The id must be "${id}".` };
  return inReadingOrder([...checkDefinition(project, entry), ...(entry.id === id ? [] : [misnamed])]);
}
