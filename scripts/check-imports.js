// Checks the imports of src/: between its folders, between the rooms of a folder, and that no files form a cycle.
// Biome's rules cannot tell a type import or a lazy one from the rest.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { inCheckout } from './checkout.js';

/** Besides `protocol`, which all may import. `type x` allows only `import type`, and `lazy x` only `import()`. */
const MAY_IMPORT = {
  protocol: [],
  // The activities' arguments hold plans, so their contract names the plan's types.
  'protocol/activity-types.ts': ['type plan'],
  plan: [],
  formats: ['plan'],
  workflows: ['plan'],
  project: ['plan', 'formats'],
  activities: ['plan', 'formats', 'project'],
  worker: ['plan', 'formats', 'workflows', 'project', 'activities', 'lazy notices', 'lazy client'],
  client: ['plan', 'formats', 'project'],
  web: ['client', 'lazy record', 'lazy notices'],
  generate: ['formats', 'project', 'activities', 'client'],
  notices: ['plan', 'formats', 'project', 'activities', 'client'],
  record: ['plan', 'formats', 'project', 'activities', 'client'],
  mcp: ['client'],
  cli: ['client', 'lazy worker', 'lazy web', 'lazy generate', 'lazy record', 'lazy mcp', 'lazy notices'],
  practice: [],
};

/** A folder's rooms, from the bottom up. Each may import only those listed ahead of it. `*` is any other loose file. */
const ROOMS = {
  plan: ['*', 'expressions', 'keepers', 'machine'],
  project: ['system', 'folder', 'chrome', 'catalog', 'supervisor', 'temporal'],
  client: [
    ...['types.ts', 'in-batches.ts', 'session.ts'],
    ...['definitions', 'runs', 'inbox', 'ledger', 'doubts', 'triggers', 'browser'],
    ...['status.ts', 'summary.ts', 'control.ts', 'forecast.ts', 'flows', 'admin'],
    ...['pawl.ts', 'latest-run.ts', 'drill', 'console', 'index.ts', 'errands'],
  ],
};

const IMPORT = /(?:^(?:import|export)(?<type> type)?\s(?:[^;'=]*?\sfrom\s)?|(?<lazy>\bimport\())'(?<path>\.[^']*)'/gm;

function importsOf(file) {
  const text = readFileSync(join(src, file), 'utf8');
  return [...text.matchAll(IMPORT)].map(({ groups, index }) => ({
    target: join(dirname(file), groups.path),
    manner: groups.type ? 'type' : groups.lazy ? 'lazy' : 'eager',
    line: text.slice(0, index).split('\n').length,
  }));
}

/** The place of a file's room in `ROOMS`; -1 if it has none. */
function floorOf(file) {
  const [folder, room, ...inside] = file.split(sep);
  const rooms = ROOMS[folder];
  return rooms.indexOf(inside.length > 0 || rooms.includes(room) ? room : '*');
}

function* problemsIn(file, imports) {
  const [folder, room] = file.split(sep);
  const allowed = MAY_IMPORT[file] ?? MAY_IMPORT[folder];
  if (!allowed) return yield `src/${file}: add a rule for "${folder}" to scripts/check-imports.js`;
  if (ROOMS[folder] && floorOf(file) < 0) return yield `src/${file}: put it in one of ${ROOMS[folder].join(', ')}`;
  for (const { target, manner, line } of imports) {
    const [other, otherRoom] = target.split(sep);
    if (![folder, 'protocol', ...allowed].includes(other) && !allowed.includes(`${manner} ${other}`)) {
      yield `src/${file}:${line}: ${folder} imports ${other}, but may import only ${['protocol', ...allowed].join(', ')}`;
    } else if (other === folder && ROOMS[folder] && floorOf(target) > floorOf(file)) {
      yield `src/${file}:${line}: ${room} imports ${otherRoom}, which lies above it in ${folder}`;
    }
  }
}

function* cyclesIn(graph) {
  const cleared = new Set();
  function* follow(file, trail) {
    if (trail.includes(file))
      return yield `An import cycle: ${[...trail.slice(trail.indexOf(file)), file].join(' -> ')}`;
    if (cleared.has(file)) return;
    for (const { target } of graph.get(file) ?? []) yield* follow(target, [...trail, file]);
    cleared.add(file);
  }
  for (const file of graph.keys()) yield* follow(file, []);
}

const src = process.argv[2] ?? inCheckout('src');
const files = readdirSync(src, { recursive: true }).filter((file) => /(?<!\.test)\.tsx?$/.test(file));
const graph = new Map(files.map((file) => [file, importsOf(file)]));
const problems = [...[...graph].flatMap(([file, imports]) => [...problemsIn(file, imports)]), ...cyclesIn(graph)];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
