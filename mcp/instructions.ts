// What the server tells an agent about evidence. It differs by how the server was started: as a plugin it can read the
// host's record of commands, and under `dualbrain mcp` it cannot.
const PURPOSE =
  'dualbrain gives you a second, independent model. Use ask_chatgpt to plan a risky change, to diagnose a failure that survived two fixes, and to review a finished change before you call it done.';

export const HOSTED_INSTRUCTIONS = `${PURPOSE} The commands that you run are recorded as evidence. Before a review, run the checks that chatgpt_status lists, exactly as written.`;

export const NOT_RECORDED =
  'Your commands are not recorded in this client. A check counts only if you run it as `dualbrain checks run`, or `dualbrain run -- COMMAND`.';

export const PLAIN_INSTRUCTIONS = `${PURPOSE} ${NOT_RECORDED} Do that after your last edit, before a review.`;
