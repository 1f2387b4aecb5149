import { fileURLToPath } from 'node:url';
import threads, { type WorkerOptions } from 'node:worker_threads';

const preload = fileURLToPath(new URL('./thread-preload.cjs', import.meta.url));

/** The SDK has no option for this. If a later one starts its threads in another way, workflows only run slower. */
export function lightenWorkflowThreads(): void {
  threads.Worker = class extends threads.Worker {
    constructor(file: string | URL, options?: WorkerOptions) {
      const runsWorkflows = String(file).endsWith('workflow-worker-thread.js');
      super(file, runsWorkflows ? { ...options, execArgv: ['--require', preload] } : options);
    }
  };
}
