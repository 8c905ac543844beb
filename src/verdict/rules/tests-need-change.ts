import { formatList } from '../../core/text.ts';
import { listChangedCode } from '../demands.ts';
import type { Facts } from '../facts.ts';
import { makeReason, type Reason } from '../reasons.ts';

/** Says what the proof shows. A refactoring rightly has no test that needs it, so only `requireProof` demands one. */
export function weighProof(facts: Facts): Reason[] {
  const { proof, rules } = facts;
  if (listChangedCode(facts).length === 0) return [];
  if (!proof) {
    const text =
      'run `dualbrain prove` against this review’s base: `requireProof` is on, and this tree has no proof';
    return rules.requireProof ? [makeReason('proof-missing', text)] : [];
  }
  const { needsChange, untested, notes } = proof;
  const missed =
    untested.length > 0 ? `no test fails without the change to ${formatList(untested, 10)}` : undefined;
  if (needsChange === 'yes') {
    const proven = makeReason('change-proven', 'a test fails without this change', { basis: 'proof' });
    return missed ? [proven, makeReason('change-untested', missed)] : [proven];
  }
  if (needsChange === 'no') {
    const text = ['no test needs this change', missed].filter(Boolean).join(', and ');
    return rules.requireProof
      ? [
          makeReason(
            'proof-failed',
            `add a test that fails without this change: \`requireProof\` is on, and ${text}`,
          ),
        ]
      : [makeReason('change-untested', text)];
  }
  const text = `it is not known whether a test needs this change. ${notes.join(' ')}`.trim();
  return rules.requireProof
    ? [
        makeReason(
          'proof-missing',
          `get \`dualbrain prove --again\` to say yes: \`requireProof\` is on, and ${text}`,
        ),
      ]
    : [makeReason('proof-unknown', text)];
}

/** A proof can arrive after its review has ended, and the reviewer has then not seen what it found. */
export function requireBrokenTestsRuled({ unruledTests = [] }: Facts): Reason[] {
  if (unruledTests.length === 0) return [];
  const text = `review again: the reviewer has not ruled on old tests that this change breaks: ${formatList(unruledTests)}`;
  return [makeReason('finding-unruled', text)];
}

export function reportFailedBefore({ proof }: Facts): Reason[] {
  const names = proof?.failingAlike.map(({ name }) => name) ?? [];
  if (names.length === 0) return [];
  const text = `these tests fail in the same way at the base, so they do not block: ${formatList(names, 10)}`;
  return [makeReason('failed-before', text, { isWarning: true })];
}
