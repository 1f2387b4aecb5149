import { definition } from './definition.ts';
import { lease } from './lease.ts';
import { key, rate, store } from './ledger.ts';
import { listeners } from './listeners.ts';
import { look } from './look.ts';
import { courier, lines, notice } from './notices.ts';
import { queue } from './queue.ts';
import { batch } from './starters/batch.ts';
import { daemon } from './starters/daemon.ts';
import { slot } from './starters/slot.ts';
import { visit } from './visit.ts';

// A run's workflow type is its definition's id, which only the default export can stand for.
export { run as default } from './run/run.ts';

export {
  batch as 'pawl:batch',
  courier as 'pawl:courier',
  daemon as 'pawl:daemon',
  definition as 'pawl:definition',
  key as 'pawl:key',
  lease as 'pawl:lease',
  lines as 'pawl:lines',
  listeners as 'pawl:listeners',
  look as 'pawl:look',
  notice as 'pawl:notice',
  queue as 'pawl:queue',
  rate as 'pawl:rate',
  slot as 'pawl:slot',
  store as 'pawl:store',
  visit as 'pawl:visit',
};
