// Summarises a lockfile's change by package name and version. The formats are read line by line, not parsed, since
// each release of a package manager may alter the structure but all of them write a name near its version.
import { basename } from 'node:path';
import { formatList } from '../../core/text.ts';

const TOML = /^name = "(?<name>.+)"\nversion = "(?<version>.+)"/gm;
const NPM =
  /^ +"(?:[^"\n]*node_modules\/)?(?<name>[^"\n]+)": \{\n(?: +"name": .*\n)? +"version": "(?<version>.+)"/gm;
const NAME_AT_VERSION = String.raw`(?<name>@?[^@\s'":]+)@(?<version>\d[^\s'":(]*)`;

/** Each pattern matches the start of one package's entry. */
const ENTRY_STARTS: Record<string, RegExp> = {
  'package-lock.json': NPM,
  'npm-shrinkwrap.json': NPM,
  'yarn.lock': /^"?(?<name>@?[^@\s"]+)@.*:\n {2}version:? "?(?<version>[^"\n]+)/gm,
  'pnpm-lock.yaml': new RegExp(`^ {2}'?/?${NAME_AT_VERSION}`, 'gm'),
  'bun.lock': new RegExp(String.raw`^ +"[^"\n]+": \["${NAME_AT_VERSION}`, 'gm'),
  'deno.lock': new RegExp(`^ +"${NAME_AT_VERSION}": \\{`, 'gm'),
  'go.sum': /^(?<name>\S+) (?<version>v[^\s/]+)/gm,
  'go.work.sum': /^(?<name>\S+) (?<version>v[^\s/]+)/gm,
  'Gemfile.lock': /^ {4}(?<name>\S+) \((?<version>.+)\)$/gm,
  'paket.lock': /^ {4}(?<name>\S+) \((?<version>[^)\n]+)\)/gm,
  'Podfile.lock': /^ {2}- "?(?<name>\S+) \((?<version>\d[^)\n]*)\)/gm,
  'composer.lock': /^ +"name": "(?<name>.+)",\n +"version": "(?<version>.+)"/gm,
  'Pipfile.lock': /^ {8}"(?<name>.+)": \{\n(?: {12}.*\n)*? {12}"version": "=*(?<version>.+)"/gm,
  'packages.lock.json': /^ {6}"(?<name>.+)": \{\n(?: {8}.*\n){0,3}? {8}"resolved": "(?<version>.+)"/gm,
  'pubspec.lock': /^ {2}(?<name>\w+):\n(?: {4}.*\n){0,12}? {4}version: "(?<version>.+)"/gm,
  'Package.resolved':
    /"(?:identity|package)" ?: "(?<name>.+)",\n(?:.*\n){0,6}? +"version" ?: "(?<version>.+)"/g,
  'mix.lock': /^ {2}"(?<name>\w+)": \{:hex, :\w+, "(?<version>[^"]+)"/gm,
  'gradle.lockfile': /^(?<name>[^:\s]+:[^:\s]+):(?<version>[^=\s]+)=/gm,
  '.terraform.lock.hcl': /^provider "(?<name>.+)" \{\n +version += "(?<version>.+)"/gm,
};

const ORIGIN =
  /\b[a-z][a-z+]{1,20}:\/\/[^\s"',)]+|\bsha\d{1,3}[-:][\w+/=]+|\bh1:[\w+/=]+|\b[\da-f]{40,128}\b/g;
const HOST = /:\/\/(?:[^@/\s"']+@)?([\w.-]+)/g;
const MOST_LINES = 60;

/** By name and then by version: the addresses and checksums in that entry. */
type Packages = Map<string, Map<string, string>>;

function readPackages(path: string, text: string): Packages {
  const starts = [...text.matchAll(ENTRY_STARTS[basename(path)] ?? TOML)];
  const packages: Packages = new Map();
  starts.forEach(({ groups: { name = '', version = '' } = {}, index }, at) => {
    // The last entry is followed by data about the whole file, such as its own checksum.
    const [entry = ''] = text
      .slice(index, starts[at + 1]?.index)
      .split(/\n(?:\[meta| {0,4}\],?\n {0,4}")/, 1);
    const versions = packages.get(name) ?? new Map<string, string>();
    packages.set(
      name,
      versions.set(version, (versions.get(version) ?? '') + (entry.match(ORIGIN) ?? []).join(' ')),
    );
  });
  return packages;
}

/** One line for each package that differs. A new address or checksum under an old version is how a swap would look. */
export function summariseDependencies(path: string, oldText: string, newText: string): string[] {
  const [before, after] = [readPackages(path, oldText), readPackages(path, newText)];
  const changes = [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((name) => {
    const [was, is] = [before.get(name), after.get(name)];
    const [from, to] = [was, is].map((versions) => [...(versions?.keys() ?? [])].sort().join(', '));
    if (!was) return `${name}: added at ${to}`;
    if (!is) return `${name}: removed, was ${from}`;
    if (from !== to) return `${name}: ${from} → ${to}`;
    const isSwapped = [...is].some(([version, origin]) => was.get(version) !== origin);
    return isSwapped ? `${name}: still ${to}, but with another address or checksum` : [];
  });
  const listHosts = (text: string): Set<string> =>
    new Set([...text.matchAll(HOST)].map(([, host = '']) => host));
  const known = listHosts(oldText);
  const hosts = [...listHosts(newText)].filter((host) => !known.has(host));
  const more = changes.length - MOST_LINES;
  return [
    ...(hosts.length > 0 ? [`hosts that it did not name before: ${formatList(hosts, 20)}`] : []),
    ...changes.slice(0, MOST_LINES),
    ...(more > 0 ? [`and ${more} more packages`] : []),
  ];
}
