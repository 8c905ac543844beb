import { lock } from 'proper-lockfile';
import { makePrivateFolder } from './files.ts';
import { statePath } from './state.ts';

/** Runs `work` while no other process holds the lock of this name. A dead holder's lock lapses in 5 s. */
export async function withLock<T>(name: string, work: () => T | Promise<T>): Promise<T> {
  makePrivateFolder(statePath('locks'));
  const release = await lock(statePath('locks', name), {
    realpath: false,
    stale: 5_000,
    retries: { retries: 1_200, minTimeout: 5, maxTimeout: 50, factor: 1.3 },
    // A lock expires while its holder is suspended, as on a sleeping laptop. Carrying on is safe, because
    // files are replaced atomically and a send is guarded by its own claim file.
    onCompromised: () => {},
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
