// Checks the direction of every import in src/: `tsx scripts/check-layers.ts [PROJECT_FOLDER]`.
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import glob from 'fast-glob';

/** The folders of src/. Each may import only from those before it. A folder that is not listed is an error. */
const LAYERS = [
  'core',
  'egress',
  'conversations',
  'hosts',
  'backends',
  'workspace',
  'evidence',
  'jobs',
  'checks',
  'verdict',
  'consult',
  'review',
  'api',
  'memory',
  'nudges',
  'bridge',
  'doctor',
];

/** The only modules outside verdict/ whose code it may run. None of them reads a file, a process or the clock. */
const PURE_MODULES = [
  'src/core/text.ts',
  'src/checks/cover.ts',
  'src/checks/match.ts',
  'src/evidence/documentation.ts',
];

const IMPORT = /^(?:import|export) (type )?[^;]*?from '([^']+)'|\bimport ?\(?'([^']+)'/gm;

const getLayer = (path: string): string => /^src\/([^/]+)\//.exec(path)?.[1] ?? '';

function findViolation(file: string, target: string, isTypeOnly: boolean): string | undefined {
  const [from, to] = [getLayer(file), getLayer(target)];
  if (from === 'verdict' && to !== 'verdict' && !isTypeOnly && !PURE_MODULES.includes(target)) {
    return 'verdict/ must stay pure';
  }
  if (!target.endsWith('.ts')) return undefined;
  if (!LAYERS.includes(to) || LAYERS.indexOf(to) > LAYERS.indexOf(from)) return 'that is not a lower layer';
  if (from === 'consult' && to === 'verdict') return 'consult/ knows no verdict';
  if (from !== 'hosts' && /^src\/hosts\/[^/]+\//.test(target)) return 'use the Host interface';
  return undefined;
}

function checkFile(project: string, file: string): string[] {
  if (!LAYERS.includes(getLayer(file)))
    return [`${file} is in no layer: add its folder to scripts/check-layers.ts`];
  return [...readFileSync(join(project, file), 'utf8').matchAll(IMPORT)].flatMap(([, type, named, bare]) => {
    const specifier = named ?? bare ?? '';
    const target = specifier.startsWith('.') ? posix.join(posix.dirname(file), specifier) : specifier;
    const violation = findViolation(file, target, type !== undefined);
    return violation ? `${file} imports ${target}: ${violation}` : [];
  });
}

const [project = '.'] = process.argv.slice(2);
const violations = glob.sync('src/**/*.ts', { cwd: project }).flatMap((file) => checkFile(project, file));
for (const violation of violations) console.error(violation);
process.exitCode = violations.length > 0 ? 1 : 0;
