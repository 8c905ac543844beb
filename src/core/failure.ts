import type { ErrorCode } from './error-codes.ts';
import { stateFolder } from './state.ts';

export type FailureData = { code: ErrorCode; message: string; next: string };

/** An expected way to fail: a code for programs, what was seen, and what to do about it. */
export class Failure extends Error {
  readonly code: ErrorCode;
  readonly next: string;

  constructor(code: ErrorCode, message: string, { next, cause }: { next: string; cause?: unknown }) {
    super(message, { cause });
    this.code = code;
    this.next = next;
  }

  toJSON(): FailureData {
    return { code: this.code, message: this.message, next: this.next };
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Whether an error, ours or the system's, carries one of these codes. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (hasCode(error, 'ENOSPC', 'EDQUOT', 'EFBIG')) {
    return new Failure('disk-full', `The disk is full: ${messageOf(error)}`, {
      next: 'Free some space.',
      cause: error,
    });
  }
  if (hasCode(error, 'EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'EBUSY')) return explainRefusedAccess(error);
  if (hasCode(error, 'ERR_MODULE_NOT_FOUND')) {
    return new Failure('upgraded', 'dualbrain was upgraded or removed while this was running.', {
      next: 'Start it again.',
      cause: error,
    });
  }
  return new Failure('internal', messageOf(error), {
    next: 'Run `dualbrain doctor`, and report this with its output.',
    cause: error,
  });
}

function explainRefusedAccess(cause: unknown): Failure {
  if (!(cause as NodeJS.ErrnoException).path?.includes(stateFolder())) {
    return new Failure('file-system', `The system refused access: ${messageOf(cause)}`, {
      next: 'Check that path and its permissions, then try again.',
      cause,
    });
  }
  return new Failure('file-system', `dualbrain cannot write to its state folder: ${messageOf(cause)}`, {
    next: `Make ${stateFolder()} writable. In an agent’s sandbox, use dualbrain’s MCP tools instead, and run tests directly.`,
    cause,
  });
}
