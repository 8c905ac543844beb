import { Failure } from '../core/failure.ts';
import type { StateFile } from '../core/state-file.ts';
import { jobPath } from './record.ts';

/** The file in which the caller that starts a job leaves the request for its worker. */
export type JobInput<T> = {
  read(jobId: string): T;
  peek(jobId: string): T | undefined;
  write(jobId: string, input: T): void;
};

export const jobInputPath = (jobId: string): string => jobPath(jobId, 'brief.json');

/** Each kind of job has its own shape of input. */
export function defineJobInput<T>(file: StateFile<T>): JobInput<T> {
  return {
    read(jobId) {
      const input = file.read(jobInputPath(jobId));
      if (input) return input;
      throw new Failure('damaged-state', `${jobInputPath(jobId)} is missing.`, { next: 'Ask again.' });
    },
    peek: (jobId) => file.peek(jobInputPath(jobId)),
    write: (jobId, input) => file.write(jobInputPath(jobId), input),
  };
}
