// Runs the product's bundle from V8's cache of its compiled code, which takes a fraction of the time that parsing
// it does. Node 20 has no such cache of its own. The bundle is read whole, so a process that outlives an upgrade
// never comes back to the plugin folder for more.
import { accessSync, constants, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import type * as bundled from './entries.ts';

type Bundle = typeof bundled;

const BUNDLE = join(__dirname, 'dualbrain.cjs');

export const load = (name: keyof Bundle['entries']): unknown => loadBundle().entries[name]();

export function loadBundle(): Bundle {
  const source = readFileSync(BUNDLE, 'latin1');
  // V8 compares only the length of the source and its own version, and would run a cache of other code. The build
  // ends the bundle with its hash.
  const cachePath = join(__dirname, `${source.slice(-16)}-${process.version}-${process.arch}.cache`);
  const cachedData = readCache(cachePath);
  const script = new Script(source, { filename: BUNDLE, cachedData });
  const module = { exports: {} as Bundle };
  script.runInThisContext()(module, createRequire(BUNDLE), BUNDLE);
  if (!cachedData) saveCache(cachePath, script, module.exports);
  return module.exports;
}

function readCache(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

/** The cache lies beside the bundle, so an upgrade removes it, and only someone who can change the code can forge it. */
function saveCache(path: string, script: Script, { warmUp }: Bundle): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    accessSync(__dirname, constants.W_OK);
    warmUp();
    writeFileSync(draft, script.createCachedData(), { flush: true });
    renameSync(draft, path);
  } catch {
    // In a folder that is read-only or full, every start compiles the bundle.
    rmSync(draft, { force: true });
  }
}
