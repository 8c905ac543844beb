// A lock lapses while its holder sleeps, so it cannot keep two workers apart. A seat lasts as long as its process.
import { existsSync, rmSync } from 'node:fs';
import { withLock } from '../core/lock.ts';
import { identifyProcess, isAlive, type ProcessIdentity } from '../core/processes.ts';
import { listNames, readCache, writeState } from '../core/state.ts';
import { jobPath, readJob } from './record.ts';

const MARKER_NAME = /^worker-\d+\.json$/;

const ownMarker = (id: string): string => jobPath(id, `worker-${process.pid}.json`);

/** Each worker sits down before it looks for others, so two can never both find themselves alone. */
export function takeOwnership(id: string): Promise<boolean> {
  // The lock only saves two that arrive together from both leaving.
  return withLock(`job-${id}`, () => {
    if (readJob(id).status !== 'in_progress') return false;
    writeState(ownMarker(id), identifyProcess(process.pid));
    const others = listNames(jobPath(id))
      .filter((name) => MARKER_NAME.test(name))
      .map((name) => jobPath(id, name))
      .filter((marker) => marker !== ownMarker(id));
    const alone = !others.some((marker) => isAlive(readCache<ProcessIdentity>(marker)));
    for (const marker of alone ? others : [ownMarker(id)]) rmSync(marker, { force: true });
    return alone;
  });
}

/** A worker that was taken for dead has lost its seat, and may no longer send or write. */
export const ownsJob = (id: string): boolean => existsSync(ownMarker(id));

export const releaseOwnership = (id: string): void => rmSync(ownMarker(id), { force: true });
