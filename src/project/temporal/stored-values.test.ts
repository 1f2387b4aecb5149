import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defaultPayloadConverter } from '@temporalio/common';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { projectAt } from '../folder/project.ts';
import { dataConverter } from './stored-values.ts';

const context = { limiter: { permit: (_: unknown, operation: () => any) => operation() } };
const value = { text: 'line\n"é" 🙂'.repeat(10_000) };
const payload = defaultPayloadConverter.toPayload(value);

let root: string;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'pawl-values-'));
});
afterEach(() => rmSync(root, { recursive: true }));

const driver = () => dataConverter(projectAt(root, '')).externalStorage!.drivers[0]!;

test('a value comes back intact, and equal values share a file', async () => {
  const claims = await driver().store(context, [payload, payload]);
  const payloads = await driver().retrieve(context, claims);
  expect(payloads.map((stored) => defaultPayloadConverter.fromPayload(stored))).toEqual([value, value]);
  expect(readdirSync(join(root, '.pawl/values'))).toHaveLength(1);
});

test('a damaged or missing file in PAWL_VALUES_DIR is an error, never another value', async () => {
  writeFileSync(join(root, '.env'), 'PAWL_VALUES_DIR=shared');
  const claims = await driver().store(context, [payload]);
  const file = join(root, 'shared', readdirSync(join(root, 'shared'))[0]!);
  writeFileSync(file, '{}\n"other"');
  await expect(driver().retrieve(context, claims)).rejects.toThrow(`${file} is damaged`);
  rmSync(file);
  await expect(driver().retrieve(context, claims)).rejects.toThrow(/Cannot read a stored value.*PAWL_VALUES_DIR/);
});
