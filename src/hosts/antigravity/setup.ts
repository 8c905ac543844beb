import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { getInstallFolder, listInstalledHosts } from '../folders.ts';
import type { HostSetup } from '../host.ts';
import { placePlugin } from '../shared/place-plugin.ts';
import { diagnoseAntigravity } from './diagnose.ts';

const host = 'antigravity';
const DATA_FOLDERS = ['antigravity', 'antigravity-cli', 'antigravity-ide'];

export const setup: HostSetup = {
  installFolder: () => getInstallFolder(host),
  isPresent: () => DATA_FOLDERS.some((name) => existsSync(join(homedir(), '.gemini', name))),
  install: () => placePlugin({ host, title: 'Antigravity' }),
  nextStep: 'restart Antigravity',
  uninstall: () => rm(getInstallFolder(host), { recursive: true, force: true }),
  async diagnose() {
    // This is the default host, so it reports the missing install when there is none anywhere.
    const installed = listInstalledHosts();
    return installed.length === 0 || installed.includes(host) ? diagnoseAntigravity() : [];
  },
};
