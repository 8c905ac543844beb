import { basename } from 'node:path';
import { execa } from 'execa';
import { Failure } from './failure.ts';
import { findProgram } from './find-program.ts';
import type { Operation } from './operation.ts';
import { groupOptions, guardGroup } from './process-group.ts';
import { formatSize, KIB } from './text.ts';

export { findProgram };

export type ProgramOptions = {
  /** Written to stdin, which is then closed. Prompts go here, never among the arguments. */
  input?: string;
  cwd?: string;
  /** Added to our own environment. */
  env?: Record<string, string | undefined>;
  /** The most that stdout, and stderr, may hold. */
  maxBytes?: number;
  /** Given each line of stdout as it comes, and awaited. */
  onLine?: (line: string) => void | Promise<void>;
};

export type ProgramResult = {
  exitCode: number | null;
  signal: string | null;
  stdout: string;
  stderr: string;
};

/** cmd.exe, which runs a script such as `codex.cmd`, would otherwise prefer a `node` in the current folder. */
const SYSTEM_VARIABLES = process.platform === 'win32' ? { NoDefaultCurrentDirectoryInExePath: '1' } : {};

/**
 * Runs a program to its end, with no shell. Any exit code is a result. It throws `not-installed` if the
 * program never started, `reply-failed` past `maxBytes`, and the operation's reason if that stopped it.
 * However it ends, `guardGroup` ends what it started.
 */
export async function runProgram(
  op: Operation,
  program: string,
  args: string[],
  { input = '', cwd, env, maxBytes = 32 * KIB * KIB, onLine }: ProgramOptions = {},
): Promise<ProgramResult> {
  op.signal.throwIfAborted();
  const path = findProgram(program);
  if (!path) throw notInstalled(program, 'was not found');

  const child = execa(path, args, {
    input,
    cwd,
    env: { ...SYSTEM_VARIABLES, ...env },
    ...groupOptions,
    reject: false,
    maxBuffer: maxBytes,
    stripFinalNewline: false,
  });
  if (child.pid === undefined) throw notInstalled(program, `cannot start (${(await child).code})`);
  const endGroup = guardGroup(child);
  // What the program leaves running would hold its pipes open, and so would a program whose output is cut off.
  child.once('exit', () => void endGroup());
  for (const stream of [child.stdout, child.stderr]) {
    stream.once('close', () => void (stream.readableEnded || endGroup()));
  }

  const follow = async (): Promise<ProgramResult> => {
    if (onLine) for await (const line of child) await onLine(line);
    const { exitCode = null, signal = null, stdout, stderr, isMaxBuffer } = await child;
    if (!isMaxBuffer) return { exitCode, signal, stdout, stderr };
    throw new Failure('reply-failed', `${basename(program)} printed more than ${formatSize(maxBytes)}.`, {
      next: 'Ask for something smaller.',
    });
  };
  try {
    return await op.race(`${basename(program)} to finish`, follow());
  } finally {
    await endGroup();
  }
}

function notInstalled(program: string, why: string): Failure {
  return new Failure('not-installed', `The program "${program}" ${why}.`, {
    next: 'Install it, and make sure that it is on PATH.',
  });
}
