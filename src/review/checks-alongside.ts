import { startChecks, waitForChecks } from '../checks/background.ts';
import { isDocumentation } from '../evidence/documentation.ts';
import type { JobContext } from '../jobs/run.ts';
import { readReview } from './record.ts';

/** Runs a review's missing checks while the reviewer thinks, if the user has allowed that. */
export async function runChecksAlongside({ op, job }: JobContext): Promise<void> {
  const { workspace, change } = readReview(job.id);
  const code = change.files.filter((path) => !isDocumentation(path));
  if (code.length > 0 && startChecks(workspace.root, change.baseCommit, code))
    await waitForChecks(op, workspace.root);
}
