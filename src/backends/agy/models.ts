import { getFamily } from '../family.ts';

/** agy refuses `--effort` beside a model whose name already ends in one. */
export const includesEffort = (model: string): boolean => /[-(](low|medium|x?high)\)?$/i.test(model);

/**
 * Another model from the output of `agy models`. A family shares its quota, so one from a different
 * family comes first, and then one that thinks hard.
 */
export function pickFallbackModel(listing: string, limited: string | undefined): string | undefined {
  const slugs = [...listing.matchAll(/^(\w\S*)\t/gm)].map(([, slug = '']) => slug);
  const spent = limited ?? slugs[0] ?? '';
  const score = (slug: string): number =>
    (getFamily(slug) === getFamily(spent) ? 0 : 2) + (slug.endsWith('-high') ? 1 : 0);
  return slugs.filter((slug) => slug !== spent).sort((a, b) => score(b) - score(a))[0];
}
