#!/usr/bin/env node
import module from 'node:module';

// Node 22.8 and later can keep compiled code between calls.
module.enableCompileCache?.();
// Required, since an import would first scan the whole bundle for its exports.
module.createRequire(import.meta.url)('../dist/cli/bundle.cjs');
