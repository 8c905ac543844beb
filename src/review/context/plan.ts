import type { Section } from '../../consult/packet/pack.ts';
import { planMode } from '../../consult/question-modes.ts';
import { KIB } from '../../core/text.ts';
import { readNewestJobs, type Job } from '../../jobs/record.ts';
import { shorten } from './background.ts';

const CRITERIA_BYTES = 4 * KIB;
/** Each is a file to read, and a plan further back than this is unlikely to be for the present work. */
const MOST_JOBS = 200;
// A plan is asked for under four numbered headings. A model may translate the words, but keeps the numbers.
const CRITERIA_HEADINGS = [
  /^(?:#+ *)?[*_]*(?:\d\. *)?[*_]*(?:acceptance |success )?criteria\b/gim,
  /^(?:#+ *[*_]*4\.|\*\*4\.|4\. *\*\*)/gm,
];

/** The criteria of the latest plan that this conversation asked for in this workspace. */
export function buildPlanSections(conversationId: string, root: string): Section[] {
  const plan = planMode.parseReply(findPlan(conversationId, root)?.text ?? '').prose;
  const heading = CRITERIA_HEADINGS.map((pattern) => [...plan.matchAll(pattern)].at(-1)).find(Boolean);
  if (!heading) return [];
  return [
    {
      title: 'The criteria of the plan',
      intro:
        'From a plan made earlier in this conversation. Where the user has since asked otherwise, the user wins.',
      text: shorten(plan.slice(heading.index).trim(), CRITERIA_BYTES),
      quoted: 'markdown',
    },
  ];
}

function findPlan(conversationId: string, root: string): Job | undefined {
  let read = 0;
  for (const job of readNewestJobs()) {
    const isOurs = job.conversationId === conversationId && job.root === root;
    if (isOurs && job.mode === planMode.name && job.status === 'done') return job;
    if (++read === MOST_JOBS) break;
  }
  return undefined;
}
