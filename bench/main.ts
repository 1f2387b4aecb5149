import { loadavg } from 'node:os';
import { Argument, program } from 'commander';
import { Lab } from './lab.ts';
import { describeMachine } from './machine.ts';
import type { Figure, Measure } from './measure.ts';
import { agent } from './measures/agent.ts';
import { browser, gate, pictures, remember } from './measures/browser.ts';
import { commands } from './measures/commands.ts';
import { consolePages } from './measures/console.ts';
import { consoleLedger } from './measures/console-ledger.ts';
import { each } from './measures/each.ts';
import { unapplied, webhook } from './measures/events.ts';
import { flood } from './measures/flood.ts';
import { idempotent } from './measures/idempotent.ts';
import { keySize } from './measures/key-size.ts';
import { ledger, ledgerList } from './measures/ledger.ts';
import { memory } from './measures/memory.ts';
import { once } from './measures/once.ts';
import { papers } from './measures/papers.ts';
import { parked } from './measures/parked.ts';
import { poll } from './measures/poll.ts';
import { post } from './measures/post.ts';
import { doubt, proof } from './measures/proof.ts';
import { raymond } from './measures/raymond.ts';
import { recovery } from './measures/recovery.ts';
import { rows } from './measures/rows.ts';
import { step } from './measures/step.ts';
import { submit } from './measures/submit.ts';
import { throughput } from './measures/throughput.ts';
import { duration, isMissed, table } from './report.ts';

const MEASURES: Record<string, Measure> = {
  step,
  idempotent,
  throughput,
  commands,
  each,
  rows,
  flood,
  memory,
  unapplied,
  webhook,
  raymond,
  recovery,
  post,
  once,
  ledger,
  poll,
  'ledger-list': ledgerList,
  'key-size': keySize,
  parked,
  submit,
  papers,
  browser,
  gate,
  remember,
  pictures,
  proof,
  doubt,
  console: consolePages,
  'console-ledger': consoleLedger,
  agent,
};

program
  .name('npm run bench --')
  .addArgument(new Argument('[name...]', 'the measures to take; by default all').choices(Object.keys(MEASURES)))
  .option('--quick', 'only check that the measures work, at a tiny scale')
  .parse();
const quick = program.opts().quick === true;
const chosen = Object.entries(MEASURES).filter(([name]) => program.args.length === 0 || program.args.includes(name));

const lab = new Lab(quick);
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => lab.close().finally(() => process.exit(130)));

const load = loadavg()[0]?.toFixed(1);
const figures: Figure[] = [];
const broken: string[] = [];
for (const [name, measure] of chosen) {
  console.error(name);
  const start = performance.now();
  try {
    figures.push(...(await measure(lab)));
  } catch (error) {
    console.error(error);
    broken.push(name);
  }
  await lab.close();
  lab.note(`Took ${duration(performance.now() - start)}.`);
}

console.log(`\n${table(figures)}\n\n${describeMachine()}.`);
console.log(`The load average was ${load} at the start, and the whole took ${duration(performance.now())}.`);
if (quick) console.log('This was a --quick run: its figures mean nothing, and a miss does not fail it.');
if (broken.length > 0) console.log(`Could not be measured: ${broken.join(', ')}.`);
process.exitCode = broken.length > 0 || (!quick && figures.some(isMissed)) ? 1 : 0;
