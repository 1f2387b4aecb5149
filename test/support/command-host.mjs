// The process behind `CommandHost`. It runs the built command line once for each message, many at a time.
import { AsyncLocalStorage } from 'node:async_hooks';
import { Readable } from 'node:stream';

/** The input, output and exit status of the command whose code is running. */
const current = new AsyncLocalStorage();

for (const name of ['stdout', 'stderr']) {
  const write = process[name].write.bind(process[name]);
  process[name].write = (text) => {
    const command = current.getStore();
    if (!command) return write(text);
    command[name] += text;
    return true;
  };
}

// Node does not let `exitCode` be redefined, so commands get a proxy in place of `process`.
const ownerOf = (key, shared) => (['stdin', 'exitCode'].includes(key) && current.getStore()) || shared;
globalThis.process = new Proxy(process, {
  get: (shared, key) => ownerOf(key, shared)[key],
  set: (shared, key, value) => Reflect.set(ownerOf(key, shared), key, value),
});
// Each `run` listens for Ctrl-C.
process.setMaxListeners(0);

const loading = Promise.all([import('../../dist/cli/program.js'), import('../../dist/cli/output.js')]);

process.on('message', async ({ id, args, cwd, stdin }) => {
  const [{ createProgram }, { reportError }] = await loading;
  // A test may have replaced the folder since the last command.
  process.chdir(cwd);
  const command = { stdin: Readable.from(stdin ? [Buffer.from(stdin)] : []), stdout: '', stderr: '', exitCode: 0 };
  await current.run(command, async () => {
    const program = createProgram();
    await program.parseAsync(args, { from: 'user' }).catch((error) => {
      command.exitCode = reportError(error, program.opts());
    });
  });
  process.send({ id, code: command.exitCode, stdout: command.stdout, stderr: command.stderr });
});
process.on('disconnect', () => process.exit());
