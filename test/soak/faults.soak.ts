/** @module-tag soak */
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type Hand, KINDS, partsOf, type Style } from '../support/faults/deck.ts';
import { expectDuplicates, expectNeverTwiceNeverLost, type Tally } from '../support/faults/tally.ts';
import { runTrial } from '../support/faults/trial.ts';

const seed = setting('SOAK_SEED', 1);
const faults = setting('SOAK_FAULTS', 1000);
const controlFaults = setting('SOAK_CONTROL_FAULTS', Math.min(faults, 60));

/** A third are kills. */
const HAND: Hand = {
  ...{ worker: 3, second: 2, server: 2, chrome: 3 },
  ...{ cdp: 1, cut: 3, reused: 2, silence: 2, gateway: 3, late: 3, refusal: 2, stop: 2, stopNow: 2 },
};
/** Many, so that they share the pause after a kill. */
const LANES: Style[] = [
  ...(['plain browser', 'once browser', 'checked browser', 'proved browser', 'proved browser'] as const),
  ...(['plain http', 'plain http', 'once http', 'checked http', 'proved http', 'proved http'] as const),
  ...(['plain exec', 'once exec', 'checked exec', 'proved exec'] as const),
];

test(`${faults} faults with seed ${seed}`, async () => {
  const pawl = await soak('pawl', LANES, faults);
  print(table({ pawl }));
  expectNeverTwiceNeverLost(pawl);
  expect.soft(pawl.storedAndSettledByHand.length / pawl.storedInDoubt.length).toBeLessThanOrEqual(0.01);

  const lanes = LANES.map((style): Style => `idempotent ${partsOf(style)[1]}`);
  const control = await soak('control', lanes, controlFaults);
  print(table({ pawl, 'falsely `idempotent`': control }));
  expectDuplicates(control);
});

async function soak(name: string, lanes: Style[], count: number) {
  const startedAt = Date.now();
  const seconds = () => Math.round((Date.now() - startedAt) / 1000);
  const logsTo = mkdtempSync(join(tmpdir(), `pawl-soak-${name}-`));
  print(`${name}: the logs will be kept in ${logsTo}`);
  const result = await runTrial({
    logsTo,
    seed,
    faults: count,
    hand: HAND,
    lanes,
    batch: 6,
    onProgress: ({ faults, items, duplicates, unreportedLosses, unknown }) =>
      print(
        `${name}, ${seconds()} s: ${faults.length} of ${count} faults, ${items.length} items, ` +
          `${duplicates.length} duplicates, ${unreportedLosses.length} lost unreported, ${unknown.length} unknown`,
      ),
  });
  return { ...result, seconds: seconds() };
}

function table(columns: Record<string, Tally & { seconds: number }>): string {
  const row = (label: string, cell: (result: Tally & { seconds: number }) => number | unknown[]) => [
    label,
    ...Object.values(columns)
      .map(cell)
      .map((value) => (typeof value === 'number' ? value : value.length)),
  ];
  const rows = [
    [`seed ${seed}`, ...Object.keys(columns)],
    ['---', ...Object.keys(columns).map(() => '---:')],
    row('faults', (result) => result.faults),
    ...Object.entries(KINDS).map(([kind, label]) =>
      row(`- ${label}`, (result) => result.faults.filter((fault) => fault.kind === kind)),
    ),
    row('faults between storing and answering', (result) => result.faults.filter(({ moment }) => moment === 'stored')),
    row('runs', (result) => result.runs),
    row('- of those, by `pawl retry`', (result) => result.retries),
    row('items', (result) => result.items),
    row('posts at the site', (result) => result.posts),
    row('duplicates', (result) => result.duplicates),
    row('posts that were no item', (result) => result.strays),
    row('lost without a report', (result) => result.unreportedLosses),
    row('called done, not at the site', (result) => result.falselyDone),
    row('found by a check', (result) => result.settledByCheck),
    row('with a proof: stored, and in doubt', (result) => result.storedInDoubt),
    row('- of those, unknown when their run ended', (result) => result.storedAndUnknown),
    row('- of those, settled by a person', (result) => result.storedAndSettledByHand),
    row('unknown when a run ended', (result) => result.unknown),
    row('- of those, at the site', (result) => result.unknownAtSite),
    row('- of those, without `once`', (result) => result.unknownWithoutOnce),
    row('- of those, with a check', (result) => result.unknownDespiteCheck),
    row('never posted', (result) => result.neverPosted),
    row('seconds', (result) => result.seconds),
  ];
  return `\n${rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n`;
}

/** Not through the console, which Vitest may hold back. */
function print(line: string): void {
  process.stdout.write(`${line}\n`);
}

function setting(name: string, fallback: number): number {
  const value = Number(process.env[name] || fallback);
  if (!Number.isInteger(value) || value < 1) throw new Error(`${name} must be a whole number of 1 or more.`);
  return value;
}
