import { findConversation } from '../src/conversations/store.ts';
import { loadSettings } from '../src/core/settings.ts';
import { captureConversation } from '../src/evidence/gather.ts';
import { pruneConversations } from '../src/hosts/prune.ts';
import { noteConversation } from '../src/memory/update.ts';
import { recordFailingStreaks } from '../src/nudges/stuck.ts';
import { runWorker } from './run-worker.ts';

runWorker(async (id) => {
  const conversation = findConversation(id);
  if (!conversation) return;
  const settings = loadSettings();
  try {
    await captureConversation(conversation, settings);
    await recordFailingStreaks(conversation, settings);
  } finally {
    await noteConversation(conversation, settings);
  }
  pruneConversations(Math.max(settings.jobDays, settings.evidenceDays));
});
