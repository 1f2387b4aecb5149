// What `module.enableCompileCache` does, for Node 20, which lacks it. Delete this file along with support for Node 20.
import { closeSync, fstatSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import { threadId } from 'node:worker_threads';

/**
 * Runs a CommonJS file of ASCII. V8 compiles a function at its first call, so each new `command` adds to the cache.
 * @returns Its `exports`, and `keepCode`, which writes the cache now. Otherwise that is written at exit.
 */
export function runWithCodeCache(file, command = '') {
  const descriptor = openSync(file);
  const { size, mtimeMs } = fstatSync(descriptor);
  const source = readFileSync(descriptor).toString('latin1');
  closeSync(descriptor);

  // V8 refuses code that was compiled under other flags, so two settings of NODE_OPTIONS would undo each other's cache.
  const cacheFile = `${file}.${cachedDataVersionTag()}.cache`;
  // V8 itself compares only the length of the source.
  const stamp = `${size} ${mtimeMs}`;
  const cache = readCache(cacheFile, stamp);
  const script = new Script(`(function (exports, require, __filename, __dirname) {${source}\n})`, {
    filename: file,
    cachedData: cache?.code,
  });
  const commands = cache && !script.cachedDataRejected ? cache.commands : [];
  const save = () => {
    if (commands.includes(command)) return;
    commands.push(command);
    writeCache(cacheFile, { stamp, commands }, script);
  };
  process.once('exit', save);
  const exports = {};
  script.runInThisContext()(exports, createRequire(file), file, dirname(file));
  return { exports, keepCode: save };
}

function readCache(cacheFile, stamp) {
  try {
    const bytes = readFileSync(cacheFile);
    const headEnd = bytes.indexOf('\n');
    const head = JSON.parse(bytes.toString('utf8', 0, headEnd));
    return head.stamp === stamp ? { commands: head.commands, code: bytes.subarray(headEnd + 1) } : undefined;
  } catch {
    return undefined;
  }
}

/** A package that may not be written to goes without. */
function writeCache(cacheFile, head, script) {
  const draft = `${cacheFile}.${process.pid}.${threadId}`;
  let descriptor;
  try {
    descriptor = openSync(draft, 'w');
    const bytes = Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), script.createCachedData()]);
    // Flushed, since V8 takes a torn cache on trust.
    writeFileSync(descriptor, bytes, { flush: true });
    renameSync(draft, cacheFile);
  } catch {
    if (descriptor !== undefined) rmSync(draft, { force: true });
  }
}
