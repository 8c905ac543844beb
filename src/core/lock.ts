import { setTimeout as delay } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { Failure, hasCode } from './failure.ts';
import { isSharingViolation, makePrivateFolder } from './files.ts';
import { statePath } from './state.ts';

const MOST_ATTEMPTS = 1_200;
/** About half a second of refusals in a row. */
const MOST_REFUSALS = 16;

/** Runs `work` while no other process holds the lock of this name. A dead holder's lock lapses in 5 s. */
export async function withLock<T>(name: string, work: () => T | Promise<T>): Promise<T> {
  const release = await acquire(name);
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}

/** The library's own retries take every error for a busy lock, and would wait a minute on a read-only folder. */
async function acquire(name: string): Promise<() => Promise<void>> {
  makePrivateFolder(statePath('locks'));
  for (let attempt = 0, refusals = 0; attempt < MOST_ATTEMPTS; attempt++) {
    try {
      // A lock expires while its holder is suspended, as on a sleeping laptop. Carrying on is safe, because
      // files are replaced atomically and a send is guarded by its own claim file.
      return await lock(statePath('locks', name), { realpath: false, stale: 5_000, onCompromised: () => {} });
    } catch (error) {
      // A lock is a folder, and Windows denies access to a folder while its removal is pending.
      if (isSharingViolation(error) && refusals < MOST_REFUSALS) refusals++;
      else if (hasCode(error, 'ELOCKED')) refusals = 0;
      else throw error;
    }
    await delay(Math.min(5 * 1.3 ** attempt, 50));
  }
  throw new Failure('timeout', `Another dualbrain process has held the lock "${name}" for a minute.`, {
    next: 'Try again, or see what is running with `dualbrain list`.',
  });
}
