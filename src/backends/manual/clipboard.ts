import { execa } from 'execa';
import { findExecutable } from '../../core/find-program.ts';

type ClipboardCommand = [program: string, ...args: string[]];
type Clipboard = { copy: ClipboardCommand; paste: ClipboardCommand };

const TIMEOUT_MS = 5_000;
// Without a locale, which a desktop application does not pass on, macOS takes the bytes for Mac Roman.
const env = process.platform === 'darwin' ? { LC_ALL: 'en_US.UTF-8' } : {};

const powershell = (stream: 'Input' | 'Output', script: string): ClipboardCommand => [
  'powershell',
  '-NoProfile',
  '-Command',
  `[Console]::${stream}Encoding = [Text.UTF8Encoding]::new(); ${script}`,
];

/** The programs that may reach this desktop's clipboard, the likeliest first. */
function listClipboards(): Clipboard[] {
  if (process.platform === 'darwin') return [{ copy: ['pbcopy'], paste: ['pbpaste'] }];
  if (process.platform === 'win32') {
    const copy = powershell('Input', 'Set-Clipboard -Value ([Console]::In.ReadToEnd())');
    return [{ copy, paste: powershell('Output', 'Get-Clipboard -Raw') }];
  }
  const wayland: Clipboard[] = [{ copy: ['wl-copy'], paste: ['wl-paste', '--no-newline'] }];
  const x11: Clipboard[] = [
    { copy: ['xclip', '-selection', 'clipboard'], paste: ['xclip', '-selection', 'clipboard', '-o'] },
    { copy: ['xsel', '--clipboard', '--input'], paste: ['xsel', '--clipboard', '--output'] },
  ];
  return [...(process.env.WAYLAND_DISPLAY ? wayland : []), ...(process.env.DISPLAY ? x11 : [])];
}

/** Says whether there was a clipboard to take the text. */
export async function copyToClipboard(input: string): Promise<boolean> {
  for (const { copy } of listClipboards()) {
    const [name, ...args] = copy;
    const program = findExecutable(name);
    if (!program) continue;
    // On Linux the program leaves a child behind to serve the text, which would hold a pipe open.
    const silent = { stdout: 'ignore', stderr: 'ignore' } as const;
    const { failed } = await execa(program, args, {
      input,
      env,
      ...silent,
      timeout: TIMEOUT_MS,
      reject: false,
    });
    if (!failed) return true;
  }
  return false;
}

export async function readClipboard(): Promise<string | undefined> {
  for (const { paste } of listClipboards()) {
    const [name, ...args] = paste;
    const program = findExecutable(name);
    if (!program) continue;
    const { failed, stdout } = await execa(program, args, { env, timeout: TIMEOUT_MS, reject: false });
    if (!failed) return stdout.replaceAll('\r\n', '\n');
  }
  return undefined;
}
