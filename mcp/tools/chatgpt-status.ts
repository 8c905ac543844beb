import { formatFields } from '../../src/api/result-text.ts';
import { readStatus } from '../../src/api/status.ts';
import { authorise } from '../../src/consult/caller.ts';
import { defineTool, READS, workspaceArgument } from '../tool.ts';

const MOST_CHECKS = 40;

export const chatgptStatus = defineTool({
  name: 'chatgpt_status',
  description:
    'The authorised workspace, its checks with their state, the enabled back ends, and this conversation’s pending and unread consults.',
  annotations: READS,
  input: { workspace: workspaceArgument },
  async run({ workspace }, call) {
    const status = await readStatus(await authorise(call.origin, workspace));
    const jobs = status.jobs.map(({ jobId, status: state, mode, phase, error }) =>
      [jobId, state.toUpperCase(), mode, phase ?? error?.code].filter(Boolean).join(' '),
    );
    const lines = formatFields([
      ['version', status.version],
      ['workspace', status.workspace ?? 'none authorised; the user can run `dualbrain allow DIR`'],
      ['backends', status.backends.join(', ')],
      ['via', status.via],
      ['openJobs', jobs.length],
      ...jobs.map((job): [string, string] => ['job', job]),
      ...status.checks
        .slice(0, MOST_CHECKS)
        .map(({ command, folder, kind, state }): [string, string] => [
          'check',
          `${state} ${kind} \`${command}\`${folder && ` in ${folder}`}`,
        ]),
    ]);
    return { text: lines.join('\n') };
  },
});
