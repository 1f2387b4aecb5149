type Excuses = Record<string, Record<string, string>>;

const ITSELF = 'It would run the tests from within the tests.';
const REAL_SITE = 'It reaches X or HuggingFace. test/automations runs it against the stand-ins.';
const OWN_SITE = 'It needs WordPress or DokuWiki. The tests that start those run these workflows.';
const BY_HAND = 'It takes a person at a Gitea, whom test/record-real-sites.test.ts plays.';
const BENCH = 'It takes minutes, on an idle machine.';
const INSTALL = 'It installs packages. test/install.test.ts runs it in a folder of its own.';

/** By page, the examples that no test runs, each named by a piece of its text. A `pawl` line is still parsed. */
export const NOT_RUN: Excuses = {
  'README.md': {
    'npm start': 'It runs in the checkout itself. It starts the practice run that test/soak/docs.soak.ts runs.',
    'npm test': ITSELF,
    'npm install --global': INSTALL,
  },
  'docs/internals/architecture.md': { 'compile ─>': 'It is a drawing.' },
  'docs/how-to/record-a-task.md': {
    'Leaking tap': BY_HAND,
    'pawl record file-issues': BY_HAND,
    'id: file-issues': BY_HAND,
    'pawl run file-issues --dry-run  ': BY_HAND,
    'pawl run file-issues  ': BY_HAND,
  },
  'docs/how-to/post-on-x-and-linkedin.md': {
    'pawl setup-chrome --target x': 'It opens a window. README.md runs the command for a Chrome that is up.',
    'pawl login x': REAL_SITE,
    'pawl run hf-papers-to-x --dry-run': REAL_SITE,
    'pawl run hf-papers-to-x': REAL_SITE,
    'pawl run post-hf-paper': REAL_SITE,
  },
  'docs/how-to/work-through-a-spreadsheet-or-feed.md': {
    WORDPRESS_URL: OWN_SITE,
    'pawl run rows-to-wordpress': OWN_SITE,
    'config/feed-to-wiki.json': OWN_SITE,
    'pawl run feed-to-wiki': OWN_SITE,
  },
  'docs/reference/flows.md': { 'pawl run parallel-research': 'It needs SymPy, and a model that can use it.' },
  'docs/reference/server.md': { 'Supply TOKEN': 'It is what a terminal shows after a restart.' },
  'docs/how-to/run-on-several-machines.md': {
    'npm install --global': 'It changes the machine. The checkout has these packages, and tests S3 with them.',
    'docker compose up': 'It needs a Docker engine. test/compose.test.ts checks the file.',
  },
  'docs/internals/performance.md': {
    'npm run bench -- step': BENCH,
    'npm run bench -- --quick': BENCH,
    'npm run bench': BENCH,
    'npm run soak -- faults': ITSELF,
    'npm run soak -- redesigns': ITSELF,
  },
};

/** By page, the examples that post through a browser or kill workers, which test/soak/docs.soak.ts runs in order. */
export const SOAK_ONLY: Record<string, string[]> = {
  'docs/how-to/post-on-x-and-linkedin.md': ['pawl run hf-papers-to-x --practice'],
  'docs/how-to/try-a-workflow-safely.md': [
    'pawl run hf-papers-to-x --practice',
    'pawl run hf-papers-to-x --practice',
    'pawl run hf-papers-to-x --practice --fresh',
    'pawl start x-search-reply --practice',
    'pawl drill hf-papers-to-x',
  ],
  'docs/start/basics.md': ['pawl drill announce'],
};
