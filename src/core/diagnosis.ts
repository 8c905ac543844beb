import { asFailure } from './failure.ts';

/** One line of `doctor`. It may be pasted into a bug report, so it holds nothing private. */
export type Diagnosis = { name: string; state: 'ok' | 'note' | 'failed'; detail: string; remedy?: string };

/** Runs one probe. If it throws, that becomes a failed diagnosis, so that the other probes still run. */
export async function tryDiagnosis(
  name: string,
  probe: () => Diagnosis | Diagnosis[] | Promise<Diagnosis | Diagnosis[]>,
): Promise<Diagnosis[]> {
  try {
    return [await probe()].flat();
  } catch (error) {
    const { message, next } = asFailure(error);
    return [{ name, state: 'failed', detail: message, remedy: next }];
  }
}
