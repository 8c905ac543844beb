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
  const cachedData = readCache(key);
  const script = new Script(source, { filename: BUNDLE, cachedData });
  const module = { exports: {} as Bundle };
  script.runInThisContext()(module, createRequire(BUNDLE), BUNDLE);
  if (!cachedData && mayWriteCache()) {
    module.exports.warmUp();
    writeCache(Buffer.concat([script.createCachedData(), key]));
  }
  return module.exports;
}

function readCache(key: Buffer): Buffer | undefined {
  try {
    const bytes = readFileSync(CACHE);
    return bytes.subarray(-key.length).equals(key) ? bytes.subarray(0, -key.length) : undefined;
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
    // The disk may be full. Without a cache, a start is only slower.
    rmSync(draft, { force: true });
  }
}
