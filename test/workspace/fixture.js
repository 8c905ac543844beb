import assert from 'node:assert/strict';
import { after } from 'node:test';
import { Antigravity } from '../support/antigravity.js';
import { newUser } from '../support/user.js';

/** Text that no redactor would notice, so only the file policy can keep it from being sent. */
export const PRIVATE = 'the heron nests by the weir';

let repositories = 0;

export function newRepository(user, files) {
  const made = user.repository(files, `project-${++repositories}`);
  return { ...made, commit: (changed) => made.commit(changed) };
}

/** One user and one MCP server for a whole test file. Each test takes a repository of its own. */
export async function newFixture(options) {
  const file = { after };
  const user = await newUser(file, options);
  const host = new Antigravity(file, user);

  async function agentIn(...folders) {
    const agent = host.conversation(folders);
    await agent.userSays('Have a look.');
    return Object.assign(agent, {
      read: (path, args) => agent.call('read_review_file', { path, ...args }),
      async diff(args) {
        const { text, isError } = await agent.call('get_git_diff_page', { maxBytes: 65_536, ...args });
        assert.equal(isError, false, text);
        return bodyOf(text);
      },
    });
  }

  const repository = (files) => newRepository(user, files);
  async function project(files) {
    const made = repository(files);
    return { ...made, agent: await agentIn(made.path) };
  }
  return { user, host, agentIn, repository, project };
}

export const bodyOf = (text) => text.slice(text.indexOf('\n\n') + 2);

export function assertRefused({ isError, fields, text }, reason, code = 'file-refused') {
  assert.deepEqual({ isError, code: fields.code }, { isError: true, code }, text);
  assert.match(fields.error, reason);
  assert.ok(!text.includes(PRIVATE));
}

export const numbered = (count, word = 'line') =>
  Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join('');
