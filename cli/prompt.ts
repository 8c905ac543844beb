import { once } from 'node:events';
import { createReadStream, existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { decode, describeReplacedBytes } from '../src/core/decode.ts';
import { Failure, hasCode } from '../src/core/failure.ts';
import { formatSize, KIB } from '../src/core/text.ts';
import { realPath } from '../src/workspace/paths.ts';
import type { Workspace } from '../src/workspace/roots.ts';
import { printNote } from './terminal/print.ts';

const LONGEST_INPUT = 4 * KIB * KIB;
const PIPE_WAIT_MS = 1000;

/** `--attach a.ts b.ts "the question"` ends in its prompt: the value that is no file and reads like none. */
export function splitOffPrompt(values: string[]): { files: string[]; prompt?: string } {
  const last = values.at(-1) ?? '';
  const readsLikePath = !/\s/.test(last) && /^!.|[/\\*]|\.\w+$|.:\d+-\d*$/.test(last);
  if (values.length < 2 || existsSync(last) || readsLikePath) return { files: values };
  return { files: values.slice(0, -1), prompt: last };
}

/** The prompt of `--file`. It may lie anywhere, but it is sent, so the file policy applies to it. */
export async function readPromptFile(path: string, workspace: Workspace | undefined): Promise<string> {
  if (path === '-') return readInput(path);
  const { loadPolicy } = await import('../src/workspace/policy/policy.ts');
  const folder = dirname(realPath(resolve(path)));
  // A file of another project falls under that project's .brainignore.
  const refusal = [workspace, { root: folder, folder }]
    .map((place) => place && loadPolicy(place).refusal(resolve(path)))
    .find(Boolean);
  if (!refusal) return readInput(path);
  throw new Failure('file-refused', `${path} is refused: ${refusal}.`, {
    next: 'Put the question in another file.',
  });
}

/** Text that the user hands over in a file, or on stdin where `path` is `-`. */
export async function readInput(path: string): Promise<string> {
  const name = path === '-' ? 'The input' : path;
  const bytes = await readBytes(path === '-' ? process.stdin : createReadStream(path), name);
  const text = decode(bytes).replace(/\r\n?/g, '\n');
  if (text.includes('\0')) {
    throw new Failure('file-refused', `${name} is not text: it has NUL bytes.`, {
      next: 'Save it as UTF-8, then try again.',
    });
  }
  const replaced = describeReplacedBytes(text);
  if (replaced) printNote(`warning: ${name}: ${replaced}.`);
  return text;
}

async function readBytes(source: Readable, name: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of source as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size <= LONGEST_INPUT) continue;
      throw new Failure('over-limit', `${name} is over ${formatSize(LONGEST_INPUT)}.`, {
        next: 'Shorten it.',
      });
    }
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'EISDIR')) throw error;
    throw new Failure('file-missing', `There is no file ${name}.`, { next: 'Check the path.' });
  }
  return Buffer.concat(chunks);
}

/** What is piped in beside a prompt. A script may leave stdin open and never write, so silence is not waited out. */
export async function readPiped(): Promise<string> {
  const spoke = await Promise.race([
    once(process.stdin, 'readable').then(() => true),
    delay(PIPE_WAIT_MS, false, { ref: false }),
  ]);
  if (spoke) return readInput('-');
  process.stdin.destroy();
  printNote(
    'warning: nothing came on stdin within a second, so only the prompt is sent. `--file -` waits for it.',
  );
  return '';
}
