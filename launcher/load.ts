// Runs the product's bundle from V8's cache of its compiled code, which takes a fraction of the time that parsing
// it does. Node 20 has no such cache of its own. The bundle is read whole, so a process that outlives an upgrade
// never comes back to the plugin folder for more.
import { accessSync, constants, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import type * as bundled from './entries.ts';

type Bundle = typeof bundled;

const BUNDLE = join(__dirname, 'dualbrain.cjs');
/** Beside the bundle, so that only someone who can change the code can forge it. */
const CACHE = join(__dirname, 'dualbrain.cache');
/** The host and the shell may run different Nodes, which must not replace each other's cache at every start. */
const KEPT_MS = 60_000;

export const load = (name: keyof Bundle['entries']): unknown => loadBundle().entries[name]();

export function loadBundle(): Bundle {
  const source = readFileSync(BUNDLE, 'latin1');
  // V8 compares only its own version and the length of the source, and would run the cache of other code. So the
  // build ends the bundle with its hash, and a cache ends with this key.
  const key = Buffer.from(`${source.slice(-64)} ${process.version} ${process.arch}`);
  const cache = readCache(key);
  const script = new Script(source, { filename: BUNDLE, cachedData: cache?.code });
  const module = { exports: {} as Bundle };
  script.runInThisContext()(module, createRequire(BUNDLE), BUNDLE);
  const save = (isFull: boolean): void =>
    writeCache(Buffer.concat([script.createCachedData(), Buffer.of(Number(isFull)), key]));
  if (!cache && mayWriteCache()) {
    module.exports.warmUp();
    save(false);
  }
  // V8 caches only the functions that have run. A review runs most of those that any command needs, so the first
  // one to succeed saves them, unless an upgrade has replaced the cache meanwhile.
  if (cache?.isFull === false && process.argv.includes('--review'))
    process.once('exit', (code) => code === 0 && readCache(key) && save(true));
  return module.exports;
}

function readCache(key: Buffer): { code: Buffer; isFull: boolean } | undefined {
  try {
    const bytes = readFileSync(CACHE);
    if (!bytes.subarray(-key.length).equals(key)) return undefined;
    return { code: bytes.subarray(0, -key.length - 1), isFull: bytes.at(-key.length - 1) === 1 };
  } catch {
    return undefined;
  }
}

function mayWriteCache(): boolean {
  try {
    accessSync(__dirname, constants.W_OK);
    return Date.now() - (statSync(CACHE, { throwIfNoEntry: false })?.mtimeMs ?? 0) > KEPT_MS;
  } catch {
    return false;
  }
}

function writeCache(bytes: Buffer): void {
  const draft = `${CACHE}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, bytes, { flush: true });
    renameSync(draft, CACHE);
  } catch {
    // The disk may be full, or the folder read-only. Without a cache, a start is only slower.
    rmSync(draft, { force: true });
  }
}
