import { Failure } from '../core/failure.ts';
import { readState, writeState } from '../core/state.ts';
import { jobPath } from './record.ts';

const inputPath = (id: string): string => jobPath(id, 'brief.json');

export const writeJobInput = (id: string, input: object): void => writeState(inputPath(id), input);

/** What the job's starter left for its worker. */
export function readJobInput<Brief extends object>(id: string): Brief {
  const input = readState<Brief>(inputPath(id));
  if (input) return input;
  throw new Failure('damaged-state', `${inputPath(id)} is missing.`, { next: 'Ask again.' });
}
