import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Settings } from '../../core/settings.ts';
import type { TreeSnapshot } from '../../workspace/tree/tree.ts';
import type { Workspace } from '../../workspace/roots.ts';
import { noNeighbours } from '../freshness/pending-run.ts';
import { interpretCommand, type RawCommand } from '../interpret/interpret-command.ts';
import { updateLedger } from '../ledger/update.ts';
import type { Evidence, Run } from '../run.ts';

type ReportedRun = { command: string; exitCode: number; output: string };

/** Records what the agent says that it ran. */
export async function recordReportedRun(
  { root, folder }: Workspace,
  settings: Settings,
  report: ReportedRun,
): Promise<void> {
  await recordRun(root, settings, {
    ...report,
    cwd: folder,
    startedAt: Date.now(),
    status: 'finished',
    source: 'reported',
  });
}

/** A check that dualbrain has just run in its folder. One that was stopped at a time limit is `cancelled`. */
export type CheckRun = Pick<Run, 'startedAt' | 'status' | 'exitCode' | 'output'> & {
  check: { command: string; folder: string };
  /** `snapshotTree(root)`, taken just before it started. */
  before: TreeSnapshot;
  /** `listFilterVariables` of its environment. A run with any of them is not the check. */
  inherited?: string[];
};

/** Records a check's run. It is current if the tree's content is as it was before, apart from what the run wrote. */
export function recordCheckRun(
  root: string,
  settings: Settings,
  { check: { command, folder }, before, inherited, ...result }: CheckRun,
): Promise<Evidence | undefined> {
  const raw = { ...result, command, cwd: join(root, folder), check: { command, folder } };
  return recordRun(
    root,
    settings,
    { ...raw, source: 'run', ...(inherited?.length && { inherited }) },
    Date.now(),
    before,
  );
}

/** Records a command that has just ended, and whose start is known to the millisecond. */
export async function recordRun(
  root: string,
  settings: Settings,
  raw: Omit<RawCommand, 'id'>,
  endedBy = Date.now(),
  before?: TreeSnapshot,
): Promise<Evidence | undefined> {
  const id = randomBytes(4).toString('hex');
  const pending = {
    ...interpretCommand({ id, ...raw }, root, settings),
    startedBy: raw.startedAt,
    endedBy,
    before,
    neighbours: noNeighbours,
  };
  const { evidence } = await updateLedger(root, settings, { pendingRuns: [pending] });
  return evidence.find((run) => run.id === id);
}
