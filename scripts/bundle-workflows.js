import { inCheckout, load } from './checkout.js';

/** Not `Date` or the timers, which the SDK replaces. */
const BUILT_INS = 'Array, Boolean, Infinity, JSON, Map, Math, Number, Object, Reflect, Set, String, Symbol, Uint8Array';

/** The code of all workflows, as a worker takes it. `remote` is for a worker whose server is not the embedded one. */
export async function workflowBundle({ remote }) {
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const { REMOTE_FLAG } = await load('dist/protocol/names.js');
  // In the sandbox, looking up a global takes a hundred times as long as looking up a constant.
  const opening = `{ const { ${BUILT_INS} } = globalThis;${remote ? ` globalThis.${REMOTE_FLAG} = true;` : ''}`;
  const enclose = (compiler) => {
    const { BannerPlugin } = compiler.webpack;
    new BannerPlugin({ raw: true, banner: opening }).apply(compiler);
    new BannerPlugin({ raw: true, banner: '}', footer: true }).apply(compiler);
  };
  const { code } = await bundleWorkflowCode({
    workflowsPath: inCheckout('dist/workflows/index.js'),
    payloadConverterPath: inCheckout('dist/workflows/payload-converter.cjs'),
    logger: new DefaultLogger('ERROR'),
    // Loaded once and shared, instead of for each workflow.
    preloadModules: ['@marcbachmann/cel-js'],
    webpackConfigHook: (config) => ({
      ...config,
      // Each thread keeps a copy of the source map, so it has only lines, and names no folder of this machine.
      devtool: 'inline-nosources-cheap-source-map',
      output: { ...config.output, devtoolModuleFilenameTemplate: '[resource-path]' },
      plugins: [...config.plugins, enclose],
    }),
  });
  return code;
}
