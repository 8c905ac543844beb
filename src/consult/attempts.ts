import { resolve } from 'node:path';
import { findConversation } from '../conversations/store.ts';
import { readActions } from '../hosts/antigravity/transcript/actions.ts';
import { excerpt, formatDuration, plural } from '../core/text.ts';
import { fence } from '../egress/fence.ts';
import { getShareableOutput } from '../evidence/display/shareable-output.ts';
import type { Evidence, Run } from '../evidence/run.ts';
import { isInside, toRelativeName, realPath } from '../workspace/paths.ts';
import type { Policy } from '../workspace/policy/policy.ts';
import type { Workspace } from '../workspace/roots.ts';

/** A failing run, and the files that the agent's tools had edited since the one before. */
type Attempt<R> = { run: R; edited: string[] };

/** A test that has not passed since it began to fail. A rerun with no edit before it is no further attempt. */
type Streak<R> = { test: string; attempts: Attempt<R>[]; latest: R };

type Edit = { path: string; at: number };

const SHELL_EDIT = /\b(?:sed|perl) .*-\w*i|\bgit apply\b|\bpatch (?:-|<)/;
const DETAIL = /error|assert|expect|actual|received|panic|\bwant\b|\bgot\b/i;
const SHOWN_TESTS = 3;
const SHOWN_ATTEMPTS = 6;
const SHOWN_FILES = 8;
const SHOWN_LINES = 16;

/** The tests that still fail in a ledger's witnessed runs, the most often attempted first. */
export function findFailingStreaks<R extends Run>(root: string, ledger: R[]): Streak<R>[] {
  const witnessed = ledger.filter((run) => run.source !== 'reported' && !run.outside);
  const failures = new Map<string, R[]>();
  for (const run of witnessed) {
    for (const [test, runs] of failures) if (endsStreak(run, test, runs)) failures.delete(test);
    if (run.outcome !== 'failed') continue;
    for (const test of new Set(run.failingTests)) failures.set(test, [...(failures.get(test) ?? []), run]);
  }

  const repeated = [...failures.values()].filter((runs) => runs.length > 1).flat();
  const edits = [...new Set(repeated.flatMap((run) => run.conversationId ?? []))].flatMap((id) =>
    listEdits(root, id),
  );
  const shellEdits = witnessed.filter(({ command, exitCode }) => exitCode === 0 && SHELL_EDIT.test(command));
  return [...failures]
    .flatMap(([test, [first, ...later]]) => {
      if (!first) return [];
      const streak: Streak<R> = { test, attempts: [{ run: first, edited: [] }], latest: first };
      for (const run of later) {
        const before = streak.latest;
        const edited = edits.filter(({ at }) => isBetween(at, before, run)).map(({ path }) => path);
        const changed =
          before.tree && run.tree
            ? before.tree !== run.tree
            : edited.length > 0 || shellEdits.some(({ startedAt }) => isBetween(startedAt, before, run));
        if (changed) streak.attempts.push({ run, edited: [...new Set(edited)] });
        streak.latest = run;
      }
      return streak;
    })
    .sort((a, b) => b.attempts.length - a.attempts.length);
}

/** Runners seldom name the tests that pass, so a run speaks for a test if it was the same command, or no smaller. */
function endsStreak(run: Run, test: string, failures: Run[]): boolean {
  const accounted = run.outcome === 'passed' || (run.outcome === 'failed' && run.allFailuresNamed);
  if (!accounted || run.failingTests.includes(test)) return false;
  const size = ({ tests }: Run): number => (tests?.passed ?? 0) + (tests?.failed ?? 0);
  return failures.some(
    (failure) => failure.identity === run.identity || (!run.narrowed && size(run) >= size(failure)),
  );
}

/** Transcripts keep whole seconds. An edit in a run's own second is taken to follow it. */
const isBetween = (at: number, earlier: Run, later: Run): boolean =>
  at >= earlier.startedAt && (at < later.startedAt || at === earlier.startedAt);

function listEdits(root: string, conversationId: string): Edit[] {
  const conversation = findConversation(conversationId);
  return (conversation ? readActions(conversation) : [])
    .flatMap(({ editedPath, calledAt, result }) =>
      editedPath && result().status === 'finished'
        ? { path: realPath(resolve(root, editedPath)), at: calledAt }
        : [],
    )
    .filter(({ path }) => isInside(root, path));
}

/** For a diagnosis, in Markdown: what was tried on the tests that kept failing, and how each try failed. */
export function describeAttempts(
  workspace: Workspace,
  policy: Policy,
  evidence: Evidence[],
): string | undefined {
  const streaks = findFailingStreaks(workspace.root, evidence).filter(({ attempts }) => attempts.length > 1);
  if (streaks.length === 0) return undefined;
  const nameFiles = (paths: string[]): string => {
    const names = paths
      .filter((path) => !policy.refusal(path))
      .map((path) => toRelativeName(workspace.folder, path));
    const more = names.length > SHOWN_FILES ? ` and ${names.length - SHOWN_FILES} more` : '';
    return names.length > 0 ? `edits to ${names.slice(0, SHOWN_FILES).join(', ')}${more}` : 'an edit';
  };
  const describe = ({ test, attempts }: Streak<Evidence>): string[] => [
    `${JSON.stringify(excerpt(test, 200))} has failed in ${plural(attempts.length, 'run')}, with edits between them:`,
    ...attempts
      .map(({ run, edited }, index) => {
        const when = `${formatDuration(Date.now() - run.startedAt)} ago`;
        const cause = index === 0 ? 'the first failure' : `after ${nameFiles(edited)}`;
        const output = extractFailure(test, getShareableOutput(policy, run) ?? '');
        return `Attempt ${index + 1}, ${cause} (run ${run.id}, ${when}):\n${fence(`$ ${excerpt(run.command, 200)}\n${output}`)}`;
      })
      .slice(-SHOWN_ATTEMPTS),
  ];
  return streaks.slice(0, SHOWN_TESTS).flatMap(describe).join('\n\n');
}

/** Runners list a test among many, and then give its failure under its name, so the name with most to say wins. */
function extractFailure(test: string, output: string): string {
  const lines = output.split(/\r?\n/).filter((line) => line.trim() !== '');
  const name = test.split(/::| [>›] /).at(-1) ?? test;
  const passages = lines.flatMap((line, at) =>
    line.includes(name) ? [lines.slice(at, at + SHOWN_LINES)] : [],
  );
  const detail = (passage: string[]): number => passage.filter((line) => DETAIL.test(line)).length;
  const [best = lines.slice(-SHOWN_LINES)] = passages.sort((a, b) => detail(b) - detail(a));
  return best.map((line) => line.slice(0, 200)).join('\n');
}
