import type { FailureData } from '../../src/core/failure.ts';
import { escapeControls, paint } from './style.ts';

/** Prints text that is already safe and styled. */
export function printStyled(text: string): void {
  process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
}

export const print = (text: string): void => printStyled(escapeControls(text));

/** Prints a message byte for byte, except on a terminal, where that could do harm. */
export const printExactly = (text: string): void =>
  printStyled(process.stdout.isTTY ? escapeControls(text) : text);

export const printJson = (value: unknown): void => printStyled(JSON.stringify(value, null, 2));

export function printNote(text: string): void {
  process.stderr.write(`${escapeControls(text)}\n`);
}

export function printFailure({ code, message, next }: FailureData): void {
  process.stderr.write(
    `${paint('red', `error (${code}):`, process.stderr)} ${escapeControls(message)}\n${escapeControls(next)}\n`,
  );
}
