// Node cannot ask Windows when a process started, and PowerShell takes up to a second to say. So each of our
// processes holds a file open that nobody else may open. Windows closes and deletes it however the process ends.
import { closeSync, constants, openSync } from 'node:fs';
import { hasCode } from './failure.ts';
import { makePrivateFolder } from './files.ts';
import { statePath } from './state.ts';

// libuv's UV_FS_O_TEMPORARY and UV_FS_O_EXLOCK. Node passes them on, but has no names for them.
const DELETE_ON_CLOSE = 0x40;
const DENY_SHARING = 0x10000000;

const ownName = `process-${process.pid}-${Date.now().toString(36)}`;

export const isMarkerName = (name: string): boolean => /^process-\d+-\w+$/.test(name);

/** Holds this process's marker from now on, and returns its name. */
export function holdMarker(): string {
  if (isMarkerHeld(ownName)) return ownName;
  makePrivateFolder(statePath('locks'));
  openSync(
    statePath('locks', ownName),
    constants.O_CREAT | constants.O_RDWR | DELETE_ON_CLOSE | DENY_SHARING,
  );
  return ownName;
}

/** A power cut leaves the file behind, so that it exists proves nothing. That it cannot be opened does. */
export function isMarkerHeld(name: string): boolean {
  try {
    closeSync(openSync(statePath('locks', name), 'r'));
    return false;
  } catch (error) {
    return hasCode(error, 'EBUSY');
  }
}
