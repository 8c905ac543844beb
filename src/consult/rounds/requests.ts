import * as z from 'zod';
import { Failure } from '../../core/failure.ts';

// Models write numbers as strings, and null for what they leave out.
const optional = <T extends z.ZodType>(schema: T): z.ZodType<z.output<T> | undefined> =>
  z.preprocess((value) => value ?? undefined, schema.optional());
const position = optional(z.coerce.number().int().min(0));
const path = optional(z.string());

const requestSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('read_file'),
    path: z.string().min(1),
    startLine: position,
    endLine: position,
    version: optional(z.enum(['base', 'current'])),
  }),
  z.object({ type: z.literal('search'), query: z.string().min(1).max(500), path }),
  z.object({ type: z.literal('list_files'), path }),
  z.object({ type: z.literal('git_log'), path }),
  z.object({ type: z.literal('git_diff'), offset: position, file: path }),
  z.object({ type: z.literal('command_output'), id: z.union([z.string(), z.number()]) }),
]);

export type EvidenceRequest = z.output<typeof requestSchema>;

export function parseRequest(value: unknown): EvidenceRequest {
  const parsed = requestSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => [...issue.path, issue.message].join(': ')).join('; ');
  const types = requestSchema.options.map(({ shape }) => shape.type.value).join(', ');
  throw new Failure(
    'usage',
    `The request is malformed: ${value === undefined ? 'it is not JSON between two tags' : problems}.`,
    { next: `The types are ${types}.` },
  );
}
