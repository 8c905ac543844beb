import { randomBytes } from 'node:crypto';
import type { Settings } from '../../core/settings.ts';
import type { Workspace } from '../../workspace/roots.ts';
import { noNeighbours } from '../freshness/pending-run.ts';
import { interpretCommand, type RawCommand } from '../interpret/interpret-command.ts';
import { updateLedger } from '../ledger/update.ts';
import type { Evidence } from '../run.ts';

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

/** Records a command that has just ended, and whose start is known to the millisecond. */
export async function recordRun(
  root: string,
  settings: Settings,
  raw: Omit<RawCommand, 'id'>,
  endedBy = Date.now(),
): Promise<Evidence | undefined> {
  const id = randomBytes(4).toString('hex');
  const pending = {
    ...interpretCommand({ id, ...raw }, root, settings),
    startedBy: raw.startedAt,
    endedBy,
    neighbours: noNeighbours,
  };
  const { evidence } = await updateLedger(root, settings, { pendingRuns: [pending] });
  return evidence.find((run) => run.id === id);
}
