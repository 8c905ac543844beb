// A string, which is kept even if it never ends, or a comma that leads nowhere.
const STRING_OR_STRAY_COMMA = /"(?:[^"\\]|\\.)*"?|,(?=\s*(?:[\]},]|$))/gs;

/** Parses JSON as models write it: in bold or a fence, with stray commas, curly quotes or raw line breaks. */
export function parseLeniently(text: string): unknown {
  const bare = text.replace(/^[\s*_`]*(?:json\b)?/i, '').replace(/(?<![\s*_`])[\s*_`]+$/, '');
  const straight = bare.includes('"') ? bare : bare.replace(/[“”]/g, '"');
  const repaired = straight.replace(STRING_OR_STRAY_COMMA, (found) =>
    found === ',' ? '' : found.replace(/\\[^]|[\n\r\t]/g, repairEscape),
  );
  try {
    return repaired === '' ? [] : JSON.parse(repaired);
  } catch {
    return undefined;
  }
}

/** Escapes what a model left raw: a line break, or the backslash of a quoted `\d`. */
function repairEscape(found: string): string {
  return /^\\["\\/bfnrtu]$/.test(found) ? found : JSON.stringify(found).slice(1, -1);
}
