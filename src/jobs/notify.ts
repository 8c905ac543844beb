import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { findExecutable } from '../core/find-program.ts';
import type { Job } from './record.ts';

/** A hook cannot wake an idle conversation, so an end that no caller picks up goes to the desktop. */
export async function notifyDesktop(job: Job): Promise<void> {
  const command = desktopCommand(`The ${job.mode} is ${job.status}. Run: dualbrain fetch ${job.id}`);
  if (!command) return;
  const [program, ...args] = command;
  const path = findExecutable(program);
  if (path) await promisify(execFile)(path, args, { timeout: 10_000, windowsHide: true }).catch(() => {});
}

/** `text` holds only our own words and a job id, so it is safe inside a script. */
function desktopCommand(text: string): [string, ...string[]] | undefined {
  if (process.platform === 'darwin')
    return ['osascript', '-e', `display notification "${text}" with title "dualbrain"`];
  if (process.platform === 'win32') {
    const script = [
      'Add-Type -AssemblyName System.Windows.Forms, System.Drawing',
      '$icon = New-Object System.Windows.Forms.NotifyIcon -Property @{ Icon = [Drawing.SystemIcons]::Information; Visible = $true }',
      `$icon.ShowBalloonTip(5000, 'dualbrain', '${text}', 'Info')`,
      'Start-Sleep 5',
      '$icon.Dispose()',
    ];
    return ['powershell', '-NoProfile', '-Command', script.join('; ')];
  }
  return process.env.DISPLAY || process.env.WAYLAND_DISPLAY ? ['notify-send', 'dualbrain', text] : undefined;
}
