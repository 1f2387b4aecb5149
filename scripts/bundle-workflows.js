import { inCheckout, load } from './checkout.js';

/**
 * The SDK takes a stack trace of every promise, and maps each frame to its source. V8's default of 10 frames made that
 * a third of the workflow thread's work.
 */
const SHORT_STACKS = 'Error.stackTraceLimit = 3;';

/** These are loaded once and shared, instead of for each workflow. */
export const PRELOADED = ['@marcbachmann/cel-js', 'entities/decode', 'htmlparser2', 'jsonc-parser'];

/** These packages declare that they have no side effects, so webpack would drop the calls that preload them. */
const KEEP_PRELOADS = { test: /node_modules.(entities|htmlparser2).dist.(decode|index)\.js$/, sideEffects: true };

/** The code of all workflows, as a worker takes it. `remote` is for a worker whose server is not the embedded one. */
export async function workflowBundle({ remote }) {
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const { REMOTE_FLAG } = await load('dist/protocol/names.js');
  const banner = remote ? `${SHORT_STACKS} globalThis.${REMOTE_FLAG} = true;` : SHORT_STACKS;
  const addBanner = (compiler) => new compiler.webpack.BannerPlugin({ raw: true, banner }).apply(compiler);
  const { code } = await bundleWorkflowCode({
    workflowsPath: inCheckout('dist/workflows/index.js'),
    payloadConverterPath: inCheckout('dist/workflows/payload-converter.cjs'),
    logger: new DefaultLogger('ERROR'),
    preloadModules: PRELOADED,
    webpackConfigHook: (config) => ({
      ...config,
      // Each thread keeps a copy of the source map, so it has only lines, and names no folder of this machine.
      devtool: 'inline-nosources-cheap-source-map',
      output: { ...config.output, devtoolModuleFilenameTemplate: '[resource-path]' },
      module: { ...config.module, rules: [...config.module.rules, KEEP_PRELOADS] },
      plugins: [...config.plugins, addBanner],
      // Each workflow evaluates pawl's modules anew, which is quicker when they are one.
      optimization: { ...config.optimization, concatenateModules: true },
    }),
  });
  return code;
}
