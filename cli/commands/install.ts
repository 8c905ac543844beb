import { delimiter, dirname } from 'node:path';
import { Command } from 'commander';
import { formatFoundBackends } from '../../src/backends/discover.ts';
import { manifest } from '../../src/core/manifest.ts';
import { installedCommand, linkCommand, linkPath } from '../../src/hosts/command-link.ts';
import { defaultHost } from '../../src/hosts/registry.ts';
import { print, printNote } from '../terminal/print.ts';

export const install = new Command('install')
  .description('install or upgrade the Antigravity plugin')
  .action(async () => {
    const setup = await defaultHost.loadSetup();
    await setup.install();
    print(
      `Installed dualbrain ${manifest.version} in ${setup.installFolder()}, and checked its hooks and MCP server.`,
    );
    const linked = linkCommand();
    if (!linked) printNote(`${linkPath()} is something else, and was left alone.`);
    const onPath = process.env.PATH?.split(delimiter).includes(dirname(linkPath()));
    const command = linked && onPath ? 'dualbrain' : `"${linked ? linkPath() : installedCommand()}"`;
    print(formatFoundBackends());
    print(`Next: run \`${command} login\` to sign in to ChatGPT, then restart ${defaultHost.title}.`);
  });
