import { excerpt, KIB } from '../core/text.ts';
import { redact } from '../egress/redactor.ts';
import type { Note } from './note.ts';
import { clip } from './passage.ts';

const TITLE_LENGTH = 400;
const TEXT_BYTES = 6 * KIB;

/** A note's words. They are redacted before they are cut, since half a secret is no longer recognised. */
export const redactAndClip = (question: string, answer: string): Pick<Note, 'title' | 'text'> => ({
  title: excerpt(redact(question), TITLE_LENGTH),
  text: clip(redact(answer).trim(), TEXT_BYTES),
});
