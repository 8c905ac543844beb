import { sumUsage } from '../jobs/chat.ts';
import { runChildren } from '../jobs/children.ts';
import type { JobContext, JobHandler } from '../jobs/run.ts';
import type { Mode } from './mode.ts';

/** Runs a consult that takes several chats: the parts of a large change, a panel of reviewers, or both. */
export async function handleParentConsult(context: JobContext, mode: Mode): ReturnType<JobHandler> {
  const { job } = context;
  const children = await runChildren(context);
  const answered = children.filter(({ status }) => status === 'done');
  const entries = job.children?.map((entry, index) => {
    const { backend = entry.backend, status } = children[index] ?? {};
    return { ...entry, backend, answered: status === 'done' };
  });
  const outcome = {
    children: entries,
    text: answered
      .map(({ title, model, text }) => `## ${title}${model ? ` (${model})` : ''}\n\n${text}`)
      .join('\n\n'),
    model: [...new Set(answered.flatMap(({ model }) => model ?? []))].join(', ') || null,
    usage: sumUsage(answered),
    warnings: [...new Set([...job.warnings, ...children.flatMap(({ warnings }) => warnings)])],
  };
  if (answered.length > 0) {
    await mode.conclude({ ...job, ...outcome }, outcome.text);
    return outcome;
  }
  const isHeld = children.every(({ status }) => status === 'held');
  return {
    ...outcome,
    status: isHeld ? 'held' : 'failed',
    error: children.find(({ error }) => error)?.error,
  };
}
