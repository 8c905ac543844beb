import { cpSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { defineConfig, type Options } from 'tsup';
import { notices } from './scripts/notices.ts';

// `dist/` is the plugin folder: what `plugin/` holds, plus the bundles in `lib/`.
rmSync('dist', { recursive: true, force: true });
cpSync('plugin', 'dist', { recursive: true });
for (const file of ['manifest.json', 'LICENSE']) cpSync(file, `dist/${file}`);

const bundledLicences = notices('dist/NOTICES');

const bundle: Options = {
  outDir: 'dist/lib',
  outExtension: () => ({ js: '.mjs' }),
  format: 'esm',
  target: 'node20',
  noExternal: [/.*/],
  removeNodeProtocol: false,
  minifyWhitespace: true,
  minifySyntax: true,
  silent: true,
  esbuildPlugins: [
    bundledLicences,
    {
      // Once a dynamic import reaches zod, esbuild sets it up lazily, and forgets to for the MCP SDK's `zod/v4`.
      name: 'one-zod',
      setup: (build) =>
        build.onResolve({ filter: /^zod\/v4$/ }, ({ kind, resolveDir }) =>
          build.resolve('zod', { kind, resolveDir }),
        ),
    },
    {
      // Half a megabyte that describes every DevTools command. We name the few that we send.
      name: 'no-devtools-protocol',
      setup: (build) =>
        build.onLoad({ filter: /chrome-remote-interface.lib.protocol\.json$/ }, () => ({
          contents: '{}',
          loader: 'json',
        })),
    },
  ],
  // Bundled CommonJS libraries call `require`, which a module lacks.
  banner: { js: "import{createRequire as __cr}from'node:module';const require=__cr(import.meta.url);" },
};

// A hook runs before every model call, and CommonJS starts without Node's module loader. Each is one file, whose
// dynamic imports wait until they are reached.
const hooks: Options = {
  ...bundle,
  entry: { 'pre-invocation': 'hooks/pre-invocation.ts', stop: 'hooks/stop.ts', hook: 'hooks/hook.ts' },
  outExtension: () => ({ js: '.cjs' }),
  format: 'cjs',
  banner: {},
  shims: true,
  esbuildPlugins: [
    bundledLicences,
    {
      // These need most of the product and are seldom reached. Kept in their own bundles, a hook need not parse them.
      name: 'rare-paths-apart',
      setup: (build) =>
        build.onResolve(
          { filter: /(nudges\/gate|\.\/setting-warnings|doctor\/hook-faults|openviking\/auto-recall)\.ts$/ },
          ({ path }) => ({
            path: `./${basename(path, '.ts')}.mjs`,
            external: true,
          }),
        ),
    },
  ],
};

export default defineConfig([
  hooks,
  // The server outlives an upgrade, so it must never come back to the plugin folder for a chunk.
  { ...bundle, entry: { mcp: 'mcp/main.ts' }, splitting: false },
  {
    ...bundle,
    entry: {
      cli: 'cli/main.ts',
      'job-worker': 'workers/job.ts',
      'capture-worker': 'workers/capture.ts',
      'checks-worker': 'workers/checks.ts',
      gate: 'src/nudges/gate.ts',
      'setting-warnings': 'src/nudges/setting-warnings.ts',
      'auto-recall': 'src/memory/openviking/auto-recall.ts',
      'hook-faults': 'src/doctor/hook-faults.ts',
    },
  },
]);
