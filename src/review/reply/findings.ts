import type { Tagged } from '../../consult/protocol/tags.ts';
import { isObject } from '../../core/json.ts';
import type { Severity } from '../../verdict/facts.ts';

/** A defect as the reviewer states it, not yet checked. */
export type ReportedFinding = {
  severity: Severity;
  file: string;
  line: number | null;
  quote: string;
  problem: string;
  fix: string;
};

/** What the reviewer says of a finding that an earlier review raised. */
export type Ruling = { id: string; status: 'fixed' | 'open' | 'withdrawn' };

export type ReportedFindings = { reported: ReportedFinding[]; rulings: Ruling[]; readable: boolean };

const text = (value: unknown): string =>
  typeof value === 'string' || typeof value === 'number' ? String(value) : '';
const word = (value: unknown): string => text(value).replace(/\W/g, '').toLowerCase();

export function readFindings(blocks: Tagged[]): ReportedFindings {
  const stated: ReportedFindings = { reported: [], rulings: [], readable: true };
  for (const entry of blocks.flatMap(({ value }): unknown => (isObject(value) && value.findings) || value)) {
    const ruling = isObject(entry) && toRuling(entry);
    const finding = isObject(entry) && toFinding(entry);
    if (ruling) stated.rulings.push(ruling);
    // An entry can be both: a new finding to which the model gave an id and a status of its own.
    if (finding && (!ruling || ruling.status === 'open')) stated.reported.push(finding);
    if (!ruling && !finding) stated.readable = false;
  }
  return stated;
}

function toRuling(entry: Record<string, unknown>): Ruling | undefined {
  const status = (['fixed', 'open', 'withdrawn'] as const).find((known) => known === word(entry.status));
  return status && word(entry.id) ? { id: word(entry.id).toUpperCase(), status } : undefined;
}

function toFinding(entry: Record<string, unknown>): ReportedFinding | undefined {
  const problem = text(entry.problem).trim();
  if (problem === '') return undefined;
  const [, file = '', lineInPath] =
    /^(.*?)(?::(\d+)(?:[-:]\d+)?)?$/s.exec(text(entry.file).trim().replaceAll('`', '')) ?? [];
  const line = parseInt(text(entry.line) || (lineInPath ?? ''));
  return {
    severity: parseSeverity(word(entry.severity)),
    file,
    line: line > 0 ? line : null,
    quote: text(entry.quote),
    problem,
    fix: text(entry.fix),
  };
}

/** A severity that we do not know must not let a defect through, so it counts as major. */
function parseSeverity(stated: string): Severity {
  if (['critical', 'blocker'].includes(stated)) return 'critical';
  return ['minor', 'low', 'nit', 'info'].includes(stated) ? 'minor' : 'major';
}
