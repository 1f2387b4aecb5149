#!/usr/bin/env node
import module from 'node:module';

// Node 22.8 and later can keep compiled code between calls.
module.enableCompileCache?.();
await import('../dist/cli/main.js');
