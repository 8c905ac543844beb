/** One thing remembered, already redacted. */
export type Note = {
  /** For a consult, its job’s id. */
  id: string;
  /** A digest stands for all the turns of a conversation that has gone quiet. */
  kind: 'turn' | 'digest' | 'consult';
  at: number;
  /** Absent for a consult from the command line. */
  conversationId?: string;
  /** What was asked, on one line. */
  title: string;
  text: string;
};

/** The user's own calendar day, as 2026-03-14. */
export function formatDay({ at }: Note): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
