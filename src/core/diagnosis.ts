/** One line of `doctor`. It may be pasted into a bug report, so it holds nothing private. */
export type Diagnosis = { name: string; state: 'ok' | 'note' | 'failed'; detail: string; remedy?: string };
