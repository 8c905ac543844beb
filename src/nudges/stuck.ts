import { rmSync } from 'node:fs';
import type { Conversation } from '../conversations/store.ts';
import { findFailingStreaks } from '../consult/attempts.ts';
import { isKnownFailure, rulesFor } from '../verdict/runs.ts';
import { digest } from '../core/digest.ts';
import { withLock } from '../core/lock.ts';
import type { Settings } from '../core/settings.ts';
import { writeState } from '../core/state.ts';
import { readLedger } from '../evidence/ledger/store.ts';
import type { Run } from '../evidence/run.ts';
import { listConversationRoots } from '../workspace/roots.ts';
import { failingPath, type Failing } from './stuck-notice.ts';

/** Leaves word for PreInvocation of the tests that keep failing for this conversation. */
export async function recordFailingStreaks(conversation: Conversation, settings: Settings): Promise<void> {
  const roots = await listConversationRoots(conversation, settings.workspace);
  // `dualbrain run` does not know who called it.
  const isOurs = ({ conversationId, startedAt }: Run): boolean =>
    conversationId ? conversationId === conversation.id : startedAt >= conversation.firstSeenAt;
  await withLock(`stuck-${conversation.id}`, () => {
    const streaks = roots.flatMap((root) => {
      const rules = rulesFor(root, settings);
      return findFailingStreaks(root, readLedger(root))
        .filter(({ test, latest }) => isOurs(latest) && !isKnownFailure(test, rules))
        .map(({ test, attempts }) => ({
          id: digest([test, attempts[0]?.run.id]),
          attempts: attempts.length,
        }));
    });
    if (streaks.length > 0) writeState(failingPath(conversation.id), { streaks } satisfies Failing);
    else rmSync(failingPath(conversation.id), { force: true });
  });
}
