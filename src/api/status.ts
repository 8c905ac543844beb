import { manifest } from '../core/manifest.ts';
import { listAllOpenJobs, listRunningJobs } from '../jobs/indexes.ts';
import { restartDeadWorker } from '../jobs/restart.ts';
import { belongsTo, type Caller } from '../consult/caller.ts';
import { readResults, type JobResult } from './result.ts';

export type Status = {
  version: string;
  workspace: string | null;
  backends: string[];
  via: string | null;
  jobs: JobResult[];
};

/** The caller's standing, with the jobs that still want attention. Dead workers are restarted on the way. */
export async function readStatus(caller: Caller): Promise<Status> {
  const { settings, workspace } = caller;
  for (const job of listRunningJobs()) restartDeadWorker(job);
  const jobs = listAllOpenJobs().filter(
    (job) => job.kind === 'consult' && (caller.cwd !== undefined || belongsTo(caller, job)),
  );
  return {
    version: manifest.version,
    workspace: workspace?.folder ?? null,
    backends: settings.backends,
    via: settings.via ?? settings.backends[0] ?? null,
    jobs: await readResults(jobs),
  };
}
