import { Antigravity } from '../../support/antigravity.js';
import { tidepool } from '../../support/tidepool.js';
import { newUser } from '../../support/user.js';
import { until } from '../../support/wait.js';

/** A user with the plugin installed, the store on, and one repository. */
export async function newStoreUser(t, url, openviking = {}) {
  const user = await newUser(t, { env: { OPENVIKING_URL: url } });
  user.configure({ backends: ['manual'], notify: false, openviking: { enabled: true, ...openviking } });
  const host = new Antigravity(t, user);
  const repository = user.repository(tidepool);
  const listWorkers = () => user.processes().filter(({ command }) => command.includes('-worker.mjs'));
  const waitForWorkers = () => until('the workers', () => listWorkers().length === 0, 120_000);
  return {
    user,
    host,
    repository,
    listWorkers,
    waitForWorkers,
    newAgent: ({ path } = repository) => host.conversation([path]),

    /** A whole turn, up to the end of its capture. */
    turn: async (agent, request, answer = 'Noted.') => {
      await agent.userSays(request);
      await agent.stop(answer);
      await waitForWorkers();
    },
  };
}
