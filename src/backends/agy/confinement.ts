import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { conversationPath, isConversationId, rememberConversation } from '../../conversations/store.ts';
import { touch, writePrivate } from '../../core/files.ts';
import { NESTED_MARKER_FILE } from '../../core/recursion.ts';

const AGENT = 'dualbrain-second-opinion';

const AGENT_FILE = `---
name: ${AGENT}
description: Answers from the message alone.
mainAgent: true
tools: []
inheritMcp: false
inheritCustomizations: false
excludeDefaultComponents: true
---

You give a second opinion. You have no tools and no files: all that you may use is in the user's messages.
`;

const ACTIONS = ['read_file', 'write_file', 'command', 'read_url', 'execute_url', 'mcp'];
const DENY_ALL = JSON.stringify({ permissions: { deny: ACTIONS.map((action) => `${action}(*)`) } });

/** Every restriction that this version offers. Plan mode is left out: `--disable-slash-commands` cancels it. */
export function restrictions(offered: Set<string>, sandbox: boolean): string[] {
  return [
    '--disable-slash-commands',
    '--agent',
    AGENT,
    ...(sandbox ? ['--sandbox'] : []),
    ...(offered.has('--settings') ? ['--settings', DENY_ALL] : []),
  ];
}

/** Where one run takes place: a folder with only the toolless agent and the mark that keeps this plugin out. */
export class Scratch {
  readonly folder = mkdtempSync(join(tmpdir(), 'dualbrain-agy-'));
  #conversationId: string | undefined;

  furnish(): void {
    touch(join(this.folder, NESTED_MARKER_FILE));
    writePrivate(join(this.folder, '.agents', 'agents', AGENT, 'agent.md'), AGENT_FILE);
  }

  /** Our MCP server knows a caller only by its conversation, so that id has to lead it to the mark. */
  admit(id: unknown): void {
    if (this.#conversationId !== undefined || !isConversationId(id)) return;
    this.#conversationId = rememberConversation({ id, workspacePaths: [this.folder] }).id;
  }

  remove(): void {
    const paths = [this.folder, ...(this.#conversationId ? [conversationPath(this.#conversationId)] : [])];
    for (const path of paths) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
}
