import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { freePort } from '../chrome.ts';
import { startCommand } from '../command.ts';
import { eventually } from '../eventually.ts';
import { type Installed, run } from './install.ts';

export const MODEL = 'smol';
/** LiteLLM wants a key, and the others ignore it. */
export const KEY = `sk-${randomBytes(32).toString('hex')}`;
export const CONTEXT_TOKENS = 1024;

/** One model behind Ollama, behind llama.cpp, and behind LiteLLM in front of that. None of them calls home. */
export async function startServers({ folder, weights, ollama, llamaServer, litellm }: Installed) {
  const started: ReturnType<typeof startCommand>[] = [];
  const basics = { PATH: '/usr/bin:/bin', HOME: folder, OMP_NUM_THREADS: '1', MKL_NUM_THREADS: '1' };
  async function serve(program: string, args: string[], env: Record<string, string>, port: number) {
    const server = startCommand(program, args, { env: { ...basics, ...env }, cwd: folder });
    started.push(server);
    const url = `http://127.0.0.1:${port}/v1`;
    const isUp = () => fetch(`${url}/models`, { headers: { authorization: `Bearer ${KEY}` } }).then(({ ok }) => ok);
    await eventually(async () => server.child.exitCode !== null || isUp(), { timeoutMs: 300_000, intervalMs: 500 });
    if (server.child.exitCode !== null) throw new Error(`${program} ended: ${server.output.stderr.slice(-2000)}`);
    return url;
  }

  /** Ollama also turns the weights into the GGUF file that llama.cpp needs. */
  async function serveOllama() {
    const port = await freePort();
    const env = { OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: '1', OLLAMA_CONTEXT_LENGTH: `${CONTEXT_TOKENS}` };
    const url = await serve(ollama, ['serve'], env, port);
    const command = (...args: string[]) => run(ollama, args, { env: { ...basics, ...env }, cwd: folder });
    writeFileSync(join(folder, 'Modelfile'), `FROM ${weights}\nPARAMETER num_thread 1\n`);
    if (!(await command('list')).stdout.includes(MODEL)) await command('create', MODEL, '--quantize', 'q8_0');
    return { url, gguf: /^FROM (.+)$/m.exec((await command('show', MODEL, '--modelfile')).stdout)![1]! };
  }

  function serveLlamaCpp(gguf: string, port: number) {
    const template = fileURLToPath(new URL('tools.jinja', import.meta.url));
    const flags = `--host 127.0.0.1 --port ${port} --ctx-size ${CONTEXT_TOKENS} --threads 1 --parallel 1 --offline --no-ui`;
    return serve(llamaServer, [...flags.split(' '), '--model', gguf, '--chat-template-file', template], {}, port);
  }

  async function serveLiteLlm(upstream: number) {
    const port = await freePort();
    const litellm_params = {
      model: `openai/${MODEL}`,
      api_base: `http://127.0.0.1:${upstream}/v1`,
      api_key: 'none',
      use_chat_completions_api: true,
    };
    const config = { model_list: [{ model_name: MODEL, litellm_params }] };
    writeFileSync(join(folder, 'litellm.yaml'), JSON.stringify(config));
    const localFiles = [
      'MODEL_COST_MAP',
      'ANTHROPIC_BETA_HEADERS',
      'BLOG_POSTS',
      'POLICY_TEMPLATES',
      'AUTOROUTER_PRESETS',
    ];
    const env = {
      ...Object.fromEntries(localFiles.map((name) => [`LITELLM_LOCAL_${name}`, 'True'])),
      LITELLM_MASTER_KEY: KEY,
      HF_HUB_OFFLINE: '1',
      DISABLE_ADMIN_UI: 'True',
    };
    const flags = `--config litellm.yaml --host 127.0.0.1 --port ${port}`;
    return serve(litellm, flags.split(' '), env, port);
  }

  async function close() {
    // Ollama ends its runner only if it is given the chance.
    for (const { child } of started) child.kill('SIGTERM');
    await Promise.all(started.map(({ done }) => done));
  }

  try {
    const { url, gguf } = await serveOllama();
    const port = await freePort();
    return { ollama: url, llamaCpp: await serveLlamaCpp(gguf, port), liteLlm: await serveLiteLlm(port), close };
  } catch (error) {
    await close();
    throw error;
  }
}
