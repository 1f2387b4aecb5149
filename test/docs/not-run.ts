type Excuses = Record<string, Record<string, string>>;

const ITSELF = 'It would run the tests from within the tests.';
const REAL_SITE = 'It reaches X or HuggingFace. test/automations runs it against the stand-ins.';
const BENCH = 'It takes minutes, on an idle machine.';
const INSTALL = 'It installs packages. test/soak/install.soak.ts does the same in a folder of its own.';

/** By page, the examples that no test runs, each named by a piece of its text. A `pawl` line is still parsed. */
export const NOT_RUN: Excuses = {
  'README.md': {
    'npm start': 'It runs in the checkout itself. What it starts is the first example of docs/practice.md.',
    'npm test': ITSELF,
    'npm install --global': INSTALL,
  },
  'docs/architecture.md': { 'compile ─>': 'It is a drawing.' },
  'docs/automations.md': {
    'pawl setup-chrome --target x': 'It opens a window. docs/browser.md runs the command for a Chrome that is up.',
    'pawl login x': REAL_SITE,
    'pawl run hf-papers-to-x --dry-run': REAL_SITE,
    'pawl run hf-papers-to-x': REAL_SITE,
    'pawl run post-hf-paper': REAL_SITE,
  },
  'docs/flow.md': { 'pawl run parallel-research': 'It needs SymPy, and a model that can use it.' },
  'docs/operations.md': {
    'npm install --global': 'It changes the machine. The checkout has these packages, and tests S3 with them.',
    'docker compose up': 'It needs a Docker engine. test/compose.test.ts checks the file.',
  },
  'docs/performance.md': {
    'npm run bench -- step': BENCH,
    'npm run bench -- --quick': BENCH,
    'npm run bench': BENCH,
    'npm run soak': ITSELF,
  },
};

/** By page, the examples that post through a browser or kill workers, which test/soak/docs.soak.ts runs in order. */
export const SOAK_ONLY: Record<string, string[]> = {
  'docs/automations.md': ['pawl run hf-papers-to-x --practice'],
  'docs/practice.md': [
    'pawl run hf-papers-to-x --practice',
    'pawl run hf-papers-to-x --practice',
    'pawl run hf-papers-to-x --practice --fresh',
    'pawl start x-search-reply --practice',
  ],
  'docs/never-twice.md': ['pawl drill hf-papers-to-x'],
  'README.md': ['pawl drill announce'],
};

/**
 * Pages of many commands, whose walks are left to `npm run soak`. Each has a hash of the examples that last passed
 * there, so that `npm test` still fails when one is added or changed.
 */
export const SOAK_PAGES: Record<string, string> = {
  'docs/flow.md': 'e12ebf72',
  'docs/raymond.md': '5a5683d4',
  'docs/retry.md': '656b9e15',
  'docs/schedules.md': 'c0433726',
  'docs/tutorial.md': '455558ea',
};
