import { statSync } from 'node:fs';
import { databaseFile } from '../../src/project/folder/project.ts';
import type { Measure } from '../measure.ts';
import { doneKey, projectWithKeys } from '../seed-ledger.ts';

const FEW = 100;

/** What a database of many keys holds beyond one of few, divided by its further keys. */
export const keySize: Measure = async (lab) => {
  const many = lab.size(10_000, 150);
  const bytesWith = async (keys: number) => statSync(databaseFile(await projectWithKeys(lab, keys))).size;
  const amount = ((await bytesWith(many)) - (await bytesWith(FEW))) / (many - FEW);
  const againstAmount = JSON.stringify(doneKey(many)).length;
  return [{ what: 'A key, in the database', amount, against: 'its entry as JSON', againstAmount, unit: 'bytes' }];
};
