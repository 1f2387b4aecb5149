import { inCheckout } from './checkout.js';

/** Not `Date` or the timers, which the SDK replaces. */
const BUILT_INS = 'Array, Boolean, Infinity, JSON, Map, Math, Number, Object, Reflect, Set, String, Symbol, Uint8Array';

/** The code of all workflows, as a worker takes it. */
export async function workflowBundle() {
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const { code } = await bundleWorkflowCode({
    workflowsPath: inCheckout('dist/workflows/index.js'),
    payloadConverterPath: inCheckout('dist/workflows/payload-converter.cjs'),
    logger: new DefaultLogger('ERROR'),
    // Loaded once and shared, instead of for each workflow.
    preloadModules: ['@marcbachmann/cel-js'],
  });
  const firstLineEnd = code.indexOf('\n');
  const annotation = code.slice(0, firstLineEnd);
  const body = code.slice(firstLineEnd, code.lastIndexOf('//# sourceMappingURL=data:'));
  // In the sandbox, looking up a global takes a hundred times as long as looking up a constant.
  return `${annotation}\n{ const { ${BUILT_INS} } = globalThis;${body}}\n${emptySourceMap()}`;
}

/** The SDK insists on a source map, and keeps a copy in each thread. The bundle is readable without one. */
function emptySourceMap() {
  const map = { version: 3, file: 'workflow-bundle.js', sources: [], names: [], mappings: '' };
  return `//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(map))}`;
}
