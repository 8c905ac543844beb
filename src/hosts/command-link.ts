import {
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { installFolder } from './antigravity/install.ts';

// Links need a privilege on Windows, so there a one-line script stands in.
const onWindows = process.platform === 'win32';
const WINDOWS_PLUGIN = '%USERPROFILE%\\.gemini\\config\\plugins\\dualbrain\\';
const WINDOWS_SCRIPT = `@"${WINDOWS_PLUGIN}bin\\dualbrain.cmd" %*\r\n`;

export const linkPath = (): string =>
  join(homedir(), '.local', 'bin', onWindows ? 'dualbrain.cmd' : 'dualbrain');
export const installedCommand = (): string => join(installFolder(), 'bin', 'dualbrain');

function readLinkState(): 'absent' | 'ours' | 'foreign' {
  const found = lstatSync(linkPath(), { throwIfNoEntry: false });
  if (!found) return 'absent';
  const ours = found.isSymbolicLink()
    ? readlinkSync(linkPath()) === installedCommand()
    : found.isFile() && readFileSync(linkPath(), 'utf8').includes(WINDOWS_PLUGIN);
  return ours ? 'ours' : 'foreign';
}

/** Makes the `dualbrain` command. Returns false if something else has that name, which is left alone. */
export function linkCommand(): boolean {
  const state = readLinkState();
  // On Windows our script is written again, since an earlier release's differs.
  if (state === 'foreign' || (state === 'ours' && !onWindows)) return state === 'ours';
  mkdirSync(dirname(linkPath()), { recursive: true });
  if (onWindows) writeFileSync(linkPath(), WINDOWS_SCRIPT);
  else symlinkSync(installedCommand(), linkPath());
  return true;
}

export function unlinkCommand(): void {
  if (readLinkState() === 'ours') rmSync(linkPath());
}
