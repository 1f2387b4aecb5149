#!/usr/bin/env node
import { runBundle } from './run-bundle.js';

runBundle('cli/bundle.cjs');
