import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cachedProgram } from '../../../src/project/system/find-program.ts';
import { provideFromCondaForge } from '../../../src/project/system/programs/conda-forge.ts';

const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const MODEL_FILES = ['config.json', 'model.safetensors', 'tokenizer.json', 'tokenizer_config.json'];
const LITELLM = 'litellm[proxy]==1.108.22';

export const run = promisify(execFile);

/** Puts the servers and the model's weights in pawl's cache, unless they are there. */
export async function installRealModels() {
  const folder = join(cachedProgram('', process.env), '../real-models');
  const [python, weights] = [join(folder, 'python'), join(folder, 'weights')];
  await once(python, async () => {
    await run('python3', ['-m', 'venv', python]);
    await run(join(python, 'bin/pip'), ['install', '--quiet', '--no-compile', LITELLM]);
  });
  await once(weights, async () => {
    const env = { ...process.env, HF_HUB_DISABLE_TELEMETRY: '1', HF_HUB_DISABLE_UPDATE_CHECK: '1' };
    await run(join(python, 'bin/hf'), ['download', MODEL, ...MODEL_FILES, '--local-dir', weights], { env });
  });
  return {
    folder,
    weights,
    litellm: join(python, 'bin/litellm'),
    llamaServer: await provideFromCondaForge('llama-server', 'llama.cpp=9222=cpu*', process.env),
    ollama: await provideFromCondaForge('ollama', 'ollama=0.24.0=cpu*', process.env),
  };
}

export type Installed = Awaited<ReturnType<typeof installRealModels>>;

async function once(path: string, install: () => Promise<void>): Promise<void> {
  if (existsSync(`${path}.done`)) return;
  await install();
  writeFileSync(`${path}.done`, '');
}
