/** The time and memory grow with the square of this. */
const MOST_EDITS = 1_000;

/**
 * The shortest way from one list to another, as a string of ` `, `-` and `+`, by Myers's algorithm. Nothing, if it
 * takes too many edits.
 */
export function align(before: string[], after: string[]): string | undefined {
  // After each number of edits: by diagonal (x - y), the furthest x reached, and the steps that led there.
  let frontier = new Map([[1, { x: 0, steps: '' }]]);
  for (let edits = 0; edits <= MOST_EDITS; edits++) {
    const next: typeof frontier = new Map();
    for (let diagonal = -edits; diagonal <= edits; diagonal += 2) {
      const [left, above] = [frontier.get(diagonal - 1), frontier.get(diagonal + 1)];
      const isAddition = above !== undefined && (!left || left.x < above.x);
      const from = (isAddition ? above : left) ?? { x: 0, steps: '' };
      const start = isAddition ? from.x : from.x + 1;
      let x = start;
      while (x < before.length && before[x] === after[x - diagonal]) x++;
      const steps = from.steps + (isAddition ? '+' : '-') + ' '.repeat(x - start);
      // The first step only enters the grid.
      if (x === before.length && x - diagonal === after.length) return steps.slice(1);
      next.set(diagonal, { x, steps });
    }
    frontier = next;
  }
  return undefined;
}
