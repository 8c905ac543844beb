import * as z from 'zod';
import { Failure } from '../../core/failure.ts';
import type { Settings } from '../../core/settings.ts';
import { getShareableOutput } from '../../evidence/display/shareable-output.ts';
import { gatherEvidence } from '../../evidence/gather.ts';
import { readChange } from '../../workspace/change.ts';
import { readSourceFile } from '../../workspace/files.ts';
import { takePage } from '../../workspace/page.ts';
import { loadPolicy } from '../../workspace/policy/policy.ts';
import type { Workspace } from '../../workspace/roots.ts';
import { searchWorkspace } from '../../workspace/search.ts';
import { excerpt } from '../../core/text.ts';

const MOST_HITS = 100;

// Models write numbers as strings, and null for what they leave out.
const optional = <T extends z.ZodType>(schema: T): z.ZodType<z.output<T> | undefined> =>
  z.preprocess((value) => value ?? undefined, schema.optional());
const position = optional(z.coerce.number().int().min(0));

const requestSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('read_file'), path: z.string().min(1), startLine: position, endLine: position }),
  z.object({ type: z.literal('git_diff'), offset: position, file: optional(z.string()) }),
  z.object({ type: z.literal('search'), query: z.string().min(1).max(500) }),
  z.object({ type: z.literal('command_output'), id: z.union([z.string(), z.number()]) }),
]);

export type RequestSource = {
  workspace: Workspace;
  baseCommit?: string;
  fromEmpty: boolean;
  settings: Settings;
};

/** Redacted text, and how to ask for the rest if only `shown` of it fits. */
export type Served = { text: string; describeRest: (shown: string) => string };

/** Answers one request of the model's, under the same policy as the packet. A refusal is a `Failure`. */
export async function serveRequest(
  value: unknown,
  { workspace, baseCommit, fromEmpty, settings }: RequestSource,
): Promise<Served> {
  const request = parseRequest(value);
  const policy = loadPolicy(workspace, baseCommit);
  switch (request.type) {
    case 'read_file':
      return numberLines(
        readSourceFile(workspace, request.path, policy).text,
        request.startLine || 1,
        request.endLine || Infinity,
      );

    case 'git_diff': {
      const { files } = await readChange(workspace, { base: baseCommit, fromEmpty, file: request.file });
      const { text, offset } = takePage(
        files.map(({ patch }) => patch).join(''),
        request.offset ?? 0,
        Infinity,
      );
      return {
        text: text || 'No further difference.',
        describeRest: (shown) => `ask again with offset ${offset + Buffer.byteLength(shown)}`,
      };
    }

    case 'search': {
      const { hits, more } = await searchWorkspace(workspace, request.query, MOST_HITS, policy);
      const lines = hits.map(({ path, line, text }) => `${path}:${line}: ${excerpt(text, 300)}`);
      const text = [...lines, ...(more ? ['[more matches left out]'] : [])].join('\n') || 'No match.';
      return { text, describeRest: () => 'search for something more specific' };
    }

    case 'command_output': {
      const run = (await gatherEvidence(workspace.root, settings)).find(
        ({ id }) => id === String(request.id),
      );
      const output = run && getShareableOutput(policy, run);
      if (output !== undefined)
        return { text: output || 'It printed nothing.', describeRest: () => 'ask for it alone' };
      const reason = run
        ? 'The output of that command may not leave this machine.'
        : 'No recorded command has that id.';
      throw new Failure('not-found', reason, { next: 'Use the id of a test, build or lint command.' });
    }
  }
}

function parseRequest(value: unknown): z.output<typeof requestSchema> {
  const parsed = requestSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; ');
  throw new Failure(
    'usage',
    `The request is malformed: ${value === undefined ? 'it is not JSON between two tags' : problems}.`,
    {
      next: 'The types are read_file, search, git_diff and command_output.',
    },
  );
}

function numberLines(text: string, first: number, last: number): Served {
  const lines = text.replace(/\n$/, '').split('\n');
  const chosen = lines.slice(first - 1, last).map((line, index) => `${first + index}: ${line}`);
  return {
    text: chosen.join('\n') || `The file has ${lines.length} lines, and none in that range.`,
    describeRest: (shown) => `ask again with startLine ${first + Math.max(1, shown.split('\n').length - 1)}`,
  };
}
