import { after } from 'node:test';
import { getContentText, startEndpoint } from '../support/endpoint.js';
import { tidepool } from '../support/tidepool.js';
import { newUser } from '../support/user.js';

export const FINDING = {
  severity: 'major',
  file: 'src/tide.js',
  line: 2,
  quote: 'return Math.ceil(seconds / 60);',
  problem: '`toMinutes(61)` gives 2.',
  fix: 'Use `Math.round`.',
};

/** One user for all the tests of a file. The reviewer is a server on loopback, which is quicker than a browser. */
export async function newReviewedProjects() {
  const [user, server] = await Promise.all([
    newUser({ after }, { env: { npm_config_update_notifier: 'false' } }),
    startEndpoint({ after }),
  ]);
  user.configure({ backends: ['local', 'manual'], notify: false, endpoints: { local: server.settings } });
  let projects = 0;

  /** A fresh repository. The reviewer gives `replies` in turn, and the last one repeats. */
  function start({ files = tidepool, replies = ['[APPROVED]'] } = {}) {
    const repository = user.repository(files, `project-${++projects}`);
    const sent = [];
    server.reply = ({ messages }) => {
      sent.push(messages.map(({ content }) => getContentText(content)).join('\n'));
      return replies[Math.min(sent.length, replies.length) - 1];
    };
    const json = async (...args) => (await repository.cli([...args, '--json'])).json;
    return { ...repository, commit: (changed) => repository.commit(changed), sent, json };
  }
  return { user, start };
}
