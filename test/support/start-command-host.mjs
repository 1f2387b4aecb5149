// Runs the bundle that global-setup.ts makes of command-host.mjs. A host is killed, so it writes its compiled code early.
import { runBundle } from '../../bin/run-bundle.js';

setTimeout(runBundle('cli/command-host.cjs').keepCode, 5000).unref();
