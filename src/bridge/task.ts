// A task is a job whose brief is a `TaskBrief`. What it did is kept beside its record, in `report.json`.
import type { Usage } from '../backends/backend.ts';
import type { FailureData } from '../core/failure.ts';
import { readState, writeState } from '../core/state.ts';
import type { Run } from '../evidence/run.ts';
import { jobPath } from '../jobs/record.ts';
import type { Project, TaskMode } from './project.ts';

export type TaskInput = { project: Project; mode: TaskMode; task: string };

export type CommandRun = Pick<Run, 'command' | 'exitCode' | 'tests' | 'outcome'>;

/** But for its error, fit to leave the machine as it is: redacted, bounded and free of local paths. */
export type TaskReport = {
  exitCode: number | null;
  signal: string | null;
  output: string;
  /** Set when the output or a list was cut to its limit. */
  truncated?: true;
  filesChanged?: string[];
  commands?: CommandRun[];
  usage?: Usage;
  error?: FailureData;
};

const reportPath = (id: string): string => jobPath(id, 'report.json');

export const readReport = (id: string): TaskReport | undefined => readState<TaskReport>(reportPath(id));
export const writeReport = (id: string, report: TaskReport): void => writeState(reportPath(id), report);
