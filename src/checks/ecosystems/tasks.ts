// Named tasks that call each other: package scripts, make targets and just recipes.
import type { Folder } from '../discovery/folder.ts';
import type { CheckKind } from '../check.ts';
import type { FoundCheck } from './ecosystem.ts';
import { defineShellScripts } from './selection.ts';

export type Task = {
  lines: string[];
  /** The tasks that run before, during or after it. */
  calls: string[];
};
export type Tasks = Map<string, Task>;

/** A check must leave the user's files alone and must end by itself, so a task that does any of this is none. */
const UNFIT =
  / --(fix|write|apply|watch)(?![\w=-])|\b(tsc|prettier|gofmt)\b[^&|;]* -w\b|\b(deploy|publish)\b(?![\w./:-])|\bdocker (build|push)/;
const DOES_NOTHING = /^(\s*(echo\b("[^"]*"|'[^']*'|[^&|;"'])*|exit( \d+)?|true|:)\s*(&&|\|\||;|$))*\s*$/;

/** A task and all those that it reaches, each once. */
export function listReached(tasks: Tasks, name: string): [string, Task][] {
  const reached = new Map<string, Task>();
  const names = new Set([name]);
  for (const next of names) {
    const task = tasks.get(next);
    if (task) reached.set(next, task);
    for (const called of task?.calls ?? []) names.add(called);
  }
  return [...reached];
}

export const listReachedLines = (tasks: Tasks, name: string): string[] =>
  listReached(tasks, name).flatMap(([, { lines }]) => lines);

/** Whether a task exists, does something (unlike npm's placeholder), and is safe to run unattended. */
export function canBeCheck(tasks: Tasks, name: string): boolean {
  const lines = listReachedLines(tasks, name);
  return lines.some((line) => !DOES_NOTHING.test(line)) && !lines.some((line) => UNFIT.test(line));
}

type TaskSource = { folder: Folder; manifest: string; tasks: Tasks };

export function toTaskCheck(
  { folder, manifest, tasks }: TaskSource,
  kind: CheckKind,
  task: string,
  command: string,
): FoundCheck & Required<Pick<FoundCheck, 'define'>> {
  const reaches = listReachedLines(tasks, task);
  return {
    kind,
    task,
    command,
    runs: reaches,
    reaches,
    define: () => ({
      [folder.locate(manifest)]: listReached(tasks, task)
        .flatMap(([name, { lines }]) => lines.map((line) => `${name}: ${line}`))
        .join('\n'),
      ...defineShellScripts(folder, reaches),
    }),
  };
}
