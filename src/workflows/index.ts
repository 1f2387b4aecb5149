import { definition } from './definition.ts';
import { lease } from './lease.ts';
import { key, rate } from './ledger.ts';

// A run's workflow type is its definition's id, which only the default export can stand for.
export { run as default } from './run/run.ts';

export { definition as 'pawl:definition', key as 'pawl:key', lease as 'pawl:lease', rate as 'pawl:rate' };
