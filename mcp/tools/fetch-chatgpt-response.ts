import * as z from 'zod';
import { authorise, belongsTo } from '../../src/consult/caller.ts';
import { findConsult } from '../../src/jobs/find.ts';
import { resumeCollecting } from '../../src/jobs/requeue.ts';
import { followJob, makeDeadline, toToolResult, waitArguments } from '../await-job.ts';
import { defineTool, READS, workspaceArgument } from '../tool.ts';

export const fetchChatgptResponse = defineTool({
  name: 'fetch_chatgpt_response',
  description:
    'Wait for the result of an earlier ask_chatgpt, without sending it again. With no arguments, this conversation’s latest. A review’s verdict is worked out afresh on each fetch.',
  annotations: { ...READS, openWorldHint: true },
  input: {
    jobId: z.string().optional().describe('The id that ask_chatgpt returned.'),
    targetId: z.string().optional().describe('Instead of jobId: the chat, as IN_PROGRESS named it.'),
    conversationUrl: z.string().optional().describe('Instead of jobId: the chat’s address.'),
    expectedTurn: z.int().optional().describe('Which consult of that chat.'),
    ...waitArguments,
    workspace: workspaceArgument,
  },
  async run({ timeout, safeTimeout, workspace, ...query }, call) {
    const op = makeDeadline(timeout, call);
    const caller = await authorise(call.origin, workspace);
    const job = findConsult(query, (candidate) => belongsTo(caller, candidate));
    await resumeCollecting(job);
    return toToolResult(await followJob(op, job.id, call), safeTimeout);
  },
});
