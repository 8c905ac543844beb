// Tells each conversation once of a bad setting. Checking needs the schema, which is too slow to load before
// every model call, so the result is kept until the file changes.
import * as v from 'valibot';
import { conversationPath } from '../conversations/store.ts';
import { configPath, readUserText } from '../core/config-file.ts';
import { manifest } from '../core/manifest.ts';
import { defineStateFile, stringList } from '../core/state-file.ts';
import { statePath } from '../core/state.ts';
import { quickHash } from '../core/text.ts';

const checkedFile = defineStateFile(v.object({ hash: v.string(), warnings: stringList }));
const toldFile = defineStateFile(v.object({ warnings: stringList }));

export async function takeSettingsNotice(conversationId: string): Promise<string[]> {
  const warnings = await readWarnings();
  if (warnings.length === 0) return [];
  const path = conversationPath(conversationId, 'settings-told.json');
  const told = toldFile.peek(path)?.warnings ?? [];
  const untold = warnings.filter((warning) => !told.includes(warning));
  if (untold.length === 0) return [];
  toldFile.write(path, { warnings });
  return [`Tell the user that config.json has a problem, and leave the fix to them. ${untold.join(' ')}`];
}

async function readWarnings(): Promise<string[]> {
  const text = readUserText(configPath());
  if (!text) return [];
  const hash = quickHash(manifest.version + text);
  const path = statePath('hooks', 'settings-checked.json');
  const checked = checkedFile.peek(path);
  if (checked?.hash === hash) return checked.warnings;
  const warnings = (await import('./setting-warnings.ts')).listSettingWarnings();
  checkedFile.write(path, { hash, warnings });
  return warnings;
}
