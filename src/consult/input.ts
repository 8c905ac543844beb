import type { Workspace } from '../workspace/roots.ts';
import type { Subject } from '../review/gather.ts';

/** All that a consult's worker knows of the request. Its text is redacted. */
export type ConsultInput = {
  prompt: string;
  /** The messages that come before the first answer. */
  opening: string[];
  /** Where the model's requests are served from; none for `derive`. */
  workspace?: Workspace;
  baseCommit?: string;
  subject?: Subject;
};
