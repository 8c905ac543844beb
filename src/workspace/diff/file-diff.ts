import type { Flaw } from '../content.ts';
import type { Fingerprint } from '../tree/fingerprint.ts';

/** One file's difference, before the policy and the redactor. */
export type FileDiff = {
  path: string;
  oldPath?: string;
  status: 'added' | 'deleted' | 'changed';
  /** Git's lines about modes, such as `new file mode 100644`, and ours about a UTF-16 encoding. */
  modes: string[];
  /** The mode after the change, or before a deletion. */
  mode?: string;
  /** The fingerprints of the two versions, where they are known. They identify content that is not read. */
  blobs?: [old: Fingerprint, new: Fingerprint];
  /** Every line of both versions behind its ` `, `-` or `+`, with one character a byte. */
  body: string;
  /** Git kept the content back, for its size, its bytes or an attribute. */
  opaque?: boolean;
  /** Set where the work tree's file was looked at and is no text; `sample` is then its start. */
  flaw?: Flaw;
  sample?: Buffer;
  isSubmodule?: boolean;
};

export type Side = 'old' | 'new';

const NOT_OF = { old: '+', new: '-' };

/** The lines of a body, with git's notes on a missing final newline. */
export const splitBody = ({ body }: FileDiff): string[] => body.split('\n').slice(0, -1);

export const isOn = (side: Side, line: string): boolean => line[0] !== NOT_OF[side] && line[0] !== '\\';

/** What some lines of a body hold, without their signs. */
export const joinLines = (lines: string[]): Buffer =>
  Buffer.from(lines.map((line) => `${line.slice(1)}\n`).join(''), 'latin1');

export const extractVersion = (side: Side, lines: string[]): Buffer =>
  joinLines(lines.filter((line) => isOn(side, line)));

export function makeNewFileBody(bytes: Buffer): string {
  const lines = bytes.toString('latin1').split('\n');
  const last = lines.pop();
  const complete = lines.map((line) => `+${line}\n`).join('');
  return last ? `${complete}+${last}\n\\ No newline at end of file\n` : complete;
}
