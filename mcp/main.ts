import { homedir } from 'node:os';
import { peekSettings } from '../src/core/config-file.ts';
import { isOpenVikingOn } from '../src/memory/openviking/enabled.ts';
import { serve } from './server.ts';
import { tools } from './tools/index.ts';

// The host starts this in the plugin folder, which says nothing of any workspace and goes with each upgrade.
process.chdir(homedir());
void main();

async function main(): Promise<void> {
  const storeTools = isOpenVikingOn(peekSettings())
    ? (await import('./openviking-tools/index.ts')).tools
    : [];
  await serve([...tools, ...storeTools]);
}
