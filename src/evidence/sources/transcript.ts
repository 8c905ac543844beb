import { statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { transcriptFiles, type Conversation } from '../../conversations/store.ts';
import { readActions, type Action } from '../../hosts/antigravity/transcript/actions.ts';
import { digest } from '../../core/digest.ts';
import type { Settings } from '../../core/settings.ts';
import { isInside, realPath } from '../../workspace/paths.ts';
import { runsTests } from '../shell/kinds.ts';
import { resolveFolder } from '../interpret/location.ts';
import { parseStages } from '../shell/stages.ts';
import { toFileAction, lastMomentOf } from '../freshness/file-actions.ts';
import type { FileAction, PendingRun } from '../freshness/pending-run.ts';
import { MOST_RUNS, measureRun, type Ledger } from '../ledger/store.ts';
import { chooseMainStages, interpretCommand } from '../interpret/interpret-command.ts';

/** A conversation, with the authorised roots that its commands are filed under. */
export type TranscriptSource = { conversation: Conversation; roots: string[] };

export type TranscriptDelta = { conversationId: string; stamp: string; pendingRuns: PendingRun[] };

/** How many steps before a run can bear on it. */
const LOOK_BACK = 100;

/** What a transcript has that this root's ledger lacks; nothing if its files have not changed. */
export function readTranscriptDelta(
  { conversation, roots }: TranscriptSource,
  root: string,
  ledger: Ledger,
  settings: Settings,
): TranscriptDelta | undefined {
  const stamps = (): { size: number; mtimeMs: number }[] =>
    transcriptFiles(conversation).map((path) => statSync(path));
  const stamp = stamps()
    .map(({ size, mtimeMs }) => `${size}@${mtimeMs}`)
    .join();
  const bookmark = ledger.transcripts[conversation.id];
  if (stamp === '' || stamp === bookmark?.stamp) return undefined;

  const actions = readActions(conversation);
  const writtenAt = Math.max(...stamps().map(({ mtimeMs }) => mtimeMs));
  const startFolder = guessStartFolder(conversation, actions, root);
  const fileActions: (FileAction | undefined)[] = [];
  const fileActionsIn = (from: number, to: number): FileAction[] =>
    actions
      .slice(from, to)
      .map(
        (action, at) =>
          (fileActions[from + at] ??= toFileAction(action, { root, home: startFolder, writtenAt })),
      );

  const finished = new Set(ledger.runs.filter(({ status }) => status === 'finished').map(({ id }) => id));
  const pendingRuns: PendingRun[] = [];
  let size = 0;
  // Newest first, and no further back than the ledger has room for.
  for (
    let at = actions.length - 1;
    at >= 0 && size <= settings.evidenceBytes && pendingRuns.length <= MOST_RUNS;
    at--
  ) {
    const action = actions[at];
    if (action?.command === undefined) continue;
    const id = digest([conversation.id, action.key]).slice(0, 8);
    if (id === bookmark?.dropped) break;
    const cwd = action.cwd === undefined ? startFolder : toAbsolute(action.cwd, startFolder);
    if (finished.has(id) || chooseRoot(action.command, cwd, roots) !== root) continue;

    const { status, exitCode, output, startedAt, endedAt, rewritten } = action.result();
    const raw = {
      id,
      command: action.command,
      cwd,
      startedAt,
      status,
      exitCode,
      output,
      source: 'transcript' as const,
    };
    const seen = interpretCommand(
      { ...raw, conversationId: conversation.id, uncertain: action.commandCut || rewritten },
      root,
      settings,
    );
    let around: ReturnType<PendingRun['neighbours']> | undefined;
    pendingRuns.push({
      ...seen,
      startedBy: startedAt + 1000,
      endedBy: lastMomentOf(endedAt, writtenAt),
      neighbours: () =>
        (around ??= {
          earlier: fileActionsIn(Math.max(0, at - LOOK_BACK), at),
          later: fileActionsIn(at + 1, actions.length),
        }),
    });
    size += measureRun(seen.run);
  }
  return { conversationId: conversation.id, stamp, pendingRuns: pendingRuns.reverse() };
}

const toAbsolute = (path: string, startFolder: string): string =>
  isAbsolute(path) || /^[a-z]:/i.test(path) ? path : resolve(startFolder, path);

/** The root that holds the folder where a command did its work, else the first. */
function chooseRoot(command: string, cwd: string, roots: string[]): string | undefined {
  if (roots.length === 1) return roots[0];
  const stages = parseStages(command);
  const folder = resolveFolder(chooseMainStages(stages, stages.filter(runsTests))[0], cwd);
  const holders = roots.filter((root) => folder !== undefined && isInside(root, folder));
  return holders.sort((a, b) => b.length - a.length)[0] ?? roots[0];
}

/**
 * Where a command with no folder of its own starts. With no hook to say, that is taken to be the caller's
 * root, unless all that the agent has touched lies elsewhere.
 */
function guessStartFolder(
  { workspacePaths: [first], artifactsDir }: Conversation,
  actions: Action[],
  root: string,
): string {
  if (first !== undefined) return first;
  const clues = [...new Set(actions.flatMap(({ cwd, editedPath }) => cwd ?? editedPath ?? []))]
    .filter((path) => isAbsolute(path) && !(artifactsDir && isInside(artifactsDir, path)))
    .map(realPath);
  return clues.length === 0 || clues.some((path) => isInside(root, path)) ? root : '';
}
