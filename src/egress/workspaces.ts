// Kept apart from the redactor, since hooks resolve a workspace far more often than they redact.

/** The folders that this process works for, each with the last time that a request named it. */
export const servedFolders = new Map<string, number>();

/** From now on, this process masks the values of these folders' environment files in all that it redacts. */
export function maskEnvFilesOf(...folders: (string | undefined)[]): void {
  for (const folder of folders) if (folder) servedFolders.set(folder, performance.now());
}
