#!/usr/bin/env node
import { runBundle } from './run-bundle.js';

const command = process.argv.slice(2).find((word) => /^[a-z][a-z-]*$/.test(word));
runBundle('cli/bundle.cjs', command);
