import { defuseMarkers } from '../review/reply/markers.ts';
import { parseReply } from '../review/reply/parse.ts';
import { extractTags } from './protocol/tags.ts';

/** A final reply as it is shown, without the protocol's markers. Only a review has findings to take out. */
export function displayText({ mode, text }: { mode: string; text: string }): string {
  if (mode === 'review') return parseReply(text).prose;
  return defuseMarkers(mode === 'derive' ? text : extractTags(text, 'EVIDENCE_REQUEST').rest);
}
