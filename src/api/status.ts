import type { CheckKind } from '../checks/check.ts';
import type { CheckResult } from '../checks/match.ts';
import { belongsTo, type Caller } from '../consult/caller.ts';
import { manifest } from '../core/manifest.ts';
import { listAllOpenJobs, listRunningJobs } from '../jobs/indexes.ts';
import { restartDeadWorker } from '../jobs/restart.ts';
import { readResults, type JobResult } from './result.ts';

export type Status = {
  version: string;
  workspace: string | null;
  backends: string[];
  via: string | null;
  jobs: JobResult[];
  checks: { command: string; folder: string; kind: CheckKind; state: CheckResult['state'] }[];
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
    checks: await listChecks(caller),
  };
}

async function listChecks({ workspace, settings, conversation }: Caller): Promise<Status['checks']> {
  if (!workspace) return [];
  const [{ findChecks }, { readCheckStatuses }, { captureWorkspace }] = await Promise.all([
    import('../checks/find.ts'),
    import('../checks/status.ts'),
    import('../evidence/gather.ts'),
  ]);
  // The jobs are still worth showing when the ledger or the tree cannot be read.
  const view = await captureWorkspace(workspace.root, settings, conversation).catch(() => undefined);
  if (!view || view.tree instanceof Error) return [];
  const { checks } = await findChecks(workspace.root, settings, undefined, view.tree.listing);
  return readCheckStatuses(workspace.root, checks, view.evidence).map(
    ({ check: { command, folder, kind }, state }) => ({ command, folder, kind, state }),
  );
}
