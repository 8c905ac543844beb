// A task is a job whose input is a `TaskInput`. What it did is kept beside its record, in `report.json`.
import * as v from 'valibot';
import { failureShape } from '../core/error-codes.ts';
import { defineStateFile, stringList } from '../core/state-file.ts';
import { runShape } from '../evidence/run.ts';
import { defineJobInput } from '../jobs/input.ts';
import { jobPath, usageShape } from '../jobs/record.ts';

const inputShape = v.object({
  project: v.object({
    id: v.string(),
    path: v.string(),
    root: v.string(),
    allowWrite: v.boolean(),
    toolchains: stringList,
    listedIn: v.string(),
  }),
  mode: v.picklist(['analyze', 'modify']),
  task: v.string(),
});
export type TaskInput = v.InferInput<typeof inputShape>;
export const taskInput = defineJobInput(defineStateFile(inputShape));

const commandShape = v.pick(runShape, ['command', 'exitCode', 'tests', 'outcome']);
export type CommandRun = v.InferInput<typeof commandShape>;

const reportShape = v.object({
  exitCode: v.nullable(v.number()),
  signal: v.nullable(v.string()),
  output: v.string(),
  /** Set when the output or a list was cut to its limit. */
  truncated: v.optional(v.literal(true)),
  filesChanged: v.optional(stringList),
  commands: v.optional(v.array(commandShape)),
  usage: v.optional(usageShape),
  error: v.optional(failureShape),
});
/** Every field but `error` is redacted, bounded and free of local paths, so it can leave the machine. */
export type TaskReport = v.InferInput<typeof reportShape>;

const reportFile = defineStateFile(reportShape);
const reportPath = (id: string): string => jobPath(id, 'report.json');

export const readReport = (id: string): TaskReport | undefined => reportFile.read(reportPath(id));
export const writeReport = (id: string, report: TaskReport): void => reportFile.write(reportPath(id), report);
