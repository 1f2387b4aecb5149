// Runs first in each thread of workflow code, and takes out two aids of the SDK's that are over half of its work.
import v8 = require('node:v8');
import vm = require('node:vm');

// The SDK notes a stack trace for every promise, for its `__stack_trace` query. Every run would show the same one.
// A copy, since Node's own object also serves AsyncLocalStorage, and with that the SDK's cancellation scopes.
Object.assign(v8, { promiseHooks: { ...v8.promiseHooks, createHook: () => () => {} } });

// For a timeout, Node starts and joins a thread at each call into the sandbox. The machine counts its own work.
const { runInContext } = vm.Script.prototype;
vm.Script.prototype.runInContext = function (context, options) {
  return runInContext.call(this, context, { ...options, timeout: undefined });
};
