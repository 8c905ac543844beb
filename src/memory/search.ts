import { Failure } from '../core/failure.ts';
import type { Settings } from '../core/settings.ts';
import { indexNotes, searchIndex, type Hit } from './note-index.ts';
import { updateMemory } from './update.ts';
import { extractKeyTerms, extractTerms } from './terms.ts';

const QUERY_LENGTH = 2_000;

/** Searches all of a workspace's notes, best first. A note's id finds that note alone. */
export async function searchMemory(root: string, settings: Settings, query: string): Promise<Hit[]> {
  if (!settings.memory) {
    throw new Failure('usage', 'Memory is off.', {
      next: 'Remove `"memory": false` from config.json to use it.',
    });
  }
  const terms = parseQuery(query);
  const notes = await updateMemory(root, settings);
  const named = notes.find(({ id }) => id === query.trim());
  if (named) return [{ note: named, terms: [] }];
  // Indexing every word of thousands of notes would take seconds, and only the query's are needed.
  const index = indexNotes(notes, (found) => terms.filter((term) => matchesTerm(found, term)));
  return searchIndex(index, notes, terms);
}

function parseQuery(query: string): string[] {
  if (query.length > QUERY_LENGTH) {
    throw new Failure('over-limit', `The query is longer than ${QUERY_LENGTH} characters.`, {
      next: 'Search for a few words.',
    });
  }
  const keyTerms = extractKeyTerms(query);
  const terms = keyTerms.length > 0 ? keyTerms : [...new Set(extractTerms(query))];
  if (terms.length > 0) return terms;
  throw new Failure('usage', 'The query holds no word.', { next: 'Give a few words, or a note’s id.' });
}

/** The start of a word finds the word, and one Chinese character the pairs that it is part of. */
function matchesTerm(found: string, term: string): boolean {
  if (term.length === 1 && term > '\u3000') return found.includes(term);
  return term.length >= 4 ? found.startsWith(term) : found === term;
}
