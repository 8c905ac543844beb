import { explainDifferingContent, requireReviewedVersions } from '../verdict/rules/review-scope.ts';
import { requireWholeChangeShown } from '../verdict/rules/whole-change-shown.ts';
import type { Review } from './record.ts';
import type { Subject } from './subject.ts';
import { compareVersions } from './versions.ts';

/**
 * What is already known to stand between a review and an approval, whatever the reviewer says. `lasting` ones need
 * another review, while the others can be removed afterwards.
 */
export async function foreseeObstacles(
  review: Review,
  { tree, outputs }: Subject,
): Promise<{ lasting: string[]; all: string[] }> {
  const versions = await compareVersions(review, tree, outputs);
  const lasting = requireWholeChangeShown({ gaps: review.coverage.gaps, namedOnly: [] }).map(
    ({ text }) => `This review cannot end in an approval. To get one, ${text}.`,
  );
  const removable = [...explainDifferingContent(versions), ...requireReviewedVersions(versions)].map(
    ({ text }) => `As things stand, this review cannot end in an approval. To get one, ${text}.`,
  );
  return { lasting, all: [...lasting, ...removable] };
}
