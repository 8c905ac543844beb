import { settingVariables } from '../core/settings.ts';
import { makeJobId, parseCreationTime, type Job } from './record.ts';
import { makeQueuedFields } from './requeue.ts';
import type { JobRequest } from './start.ts';
import { saveJob } from './store.ts';

/** An earlier job's answer, which serves a new request as it is. */
export type ReusedAnswer = Partial<Pick<Job, 'backend' | 'text' | 'model' | 'conversationUrl' | 'warnings'>>;

/** Records a request that needs no message as a job that has already ended, so that it is read like any other. */
export function saveReusedJob(request: JobRequest, answer: ReusedAnswer): Job {
  const { kind, mode, backend, title, owner, conversationId, root, warnings } = request;
  const id = makeJobId();
  const createdAt = parseCreationTime(id);
  const job: Job = {
    ...makeQueuedFields(),
    id,
    kind,
    mode,
    backend,
    title,
    owner,
    conversationId,
    root,
    // No later request may join this job, or continue its chat, since it has none.
    fingerprint: id,
    thread: id,
    position: 1,
    variables: settingVariables(),
    status: 'done',
    phase: '',
    createdAt,
    endedAt: createdAt,
    text: '',
    model: null,
    ...answer,
    warnings: [...new Set([...warnings, ...(answer.warnings ?? [])])],
    reused: true,
  };
  request.saveInput(id);
  saveJob(job);
  return job;
}
