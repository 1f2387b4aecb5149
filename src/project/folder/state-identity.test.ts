import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { projectAt } from './project.ts';
import { endStandby, noteClosing, noteOpening, standbyOf } from './state-identity.ts';

/** A project in `a`, and in `saved` a backup that it has since outgrown. */
function workedIn() {
  const base = mkdtempSync(join(tmpdir(), 'pawl-identity-'));
  onTestFinished(() => rmSync(base, { recursive: true }));
  const sh = (script: string) => execFileSync('sh', ['-ec', script], { cwd: base });
  const at = (folder: string) => projectAt(join(base, folder), '.pawl');
  const work = () => {
    noteOpening(at('a'));
    sh('sleep 0.02; echo more >> a/.pawl/temporal.db; echo more >> a/.pawl/temporal.db-wal');
    noteOpening(at('a'));
    noteClosing(at('a'));
  };
  sh('mkdir -p a/.pawl; echo new > a/.pawl/temporal.db; sleep 0.02; echo made >> a/.pawl/temporal.db');
  work();
  sh('cp -Rp a saved; tar -cf saved.tar a');
  work();
  return { sh, at };
}

test.for([
  ['cp -R a b', 'b'],
  ['cp -Rp a b', 'b'],
  ['mkdir -p b/.pawl; ln a/.pawl/* b/.pawl', 'b'],
  ['cp -Rp a b; rm -r a', 'b'],
  ['rm -r a; tar -xf saved.tar', 'a'],
  ['tar -xf saved.tar', 'a'],
  ['cp -Rp saved/.pawl/. a/.pawl', 'a'],
  ['cp -p saved/.pawl/temporal.db* a/.pawl', 'a'],
  ['rm a/.pawl/temporal.db*; cp saved/.pawl/temporal.db* a/.pawl', 'a'],
  [': > a/.pawl/identity.json', 'a'],
  ['echo null > a/.pawl/identity.json', 'a'],
] as const)('after `%s`, %s is on standby until it is told to go on', ([script, folder]) => {
  const { sh, at } = workedIn();
  sh(script);
  expect(standbyOf(at(folder))).toBe('copy');
  noteOpening(at(folder));
  noteClosing(at(folder));
  expect(standbyOf(at(folder))).toBe('copy');
  endStandby(at(folder));
  expect(standbyOf(at(folder))).toBeUndefined();
});

test.for([
  ['cp -R a b', 'a'],
  ['mv a b', 'b'],
  ['mv a b; ln -s b a', 'b'],
  ['mv a b; cp -R b a', 'b'],
  ['ln -s a b', 'b'],
  ['chmod -R go-rwx a', 'a'],
  ['cp -R a b; rm b/.pawl/temporal.db*', 'b'],
] as const)('after `%s`, %s goes on', ([script, folder]) => {
  const { sh, at } = workedIn();
  sh(script);
  expect(standbyOf(at(folder))).toBeUndefined();
});
