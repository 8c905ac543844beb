import { isObject } from '../../core/json.ts';

/** What a job keeps of its agy conversation. `fallback` is the model that took over after a rate limit. */
export type AgyChat = { conversationId?: string; fallback?: string };

export const parseAgyChat = (stored: unknown): AgyChat => (isObject(stored) ? stored : {});
