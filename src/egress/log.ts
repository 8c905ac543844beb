import { appendFileSync, renameSync, statSync } from 'node:fs';
import { makePrivateFolder } from '../core/files.ts';
import { statePath } from '../core/state.ts';
import { KIB } from '../core/text.ts';
import { outbound } from './outbound.ts';

const LOG_BYTES = 256 * KIB;

/** Adds a redacted line to the workers' log, which keeps one full file behind the current one. */
export function log(source: string, message: string): void {
  const path = statePath('logs', 'workers.log');
  try {
    makePrivateFolder(statePath('logs'));
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > LOG_BYTES) renameSync(path, `${path}.1`);
    const line = `${new Date().toISOString()} ${source} ${outbound(message).slice(0, 4 * KIB)}\n`;
    appendFileSync(path, line, { mode: 0o600 });
  } catch {
    // A log that cannot be written must not stop the work.
  }
}
