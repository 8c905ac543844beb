// A stand-in for the Antigravity CLI, written from its documents and from reports of its output.
// The test that owns it plays the model, over a socket. Usage: binary.js SOCKET [agy's arguments]
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { request } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';

const [socketPath, ...args] = process.argv.slice(2);

const consult = (path, body) =>
  new Promise((resolve, reject) => {
    request({ socketPath, path, method: 'POST' }, (response) => resolve(json(response)))
      .on('error', reject)
      .end(JSON.stringify(body));
  });

const emit = (value) => process.stdout.write(`${JSON.stringify(value)}\n`);

function exit(code, stderr) {
  if (stderr) process.stderr.write(`${stderr}\n`);
  process.exitCode = code;
}

const account = await consult('/start', { args });

const VALUED = 'input-format output-format print-timeout model effort agent conversation mode add-dir print';
const SWITCHES = 'disable-slash-commands sandbox dangerously-skip-permissions version help';
const options = Object.fromEntries([
  ...[...VALUED.split(' '), ...(account.hasSettingsFlag ? ['settings'] : [])].map((name) => [
    name,
    { type: 'string' },
  ]),
  ...SWITCHES.split(' ').map((name) => [name, { type: 'boolean' }]),
]);
options.print.short = 'p';

const { values: flags, positionals } = parseArgs({ args, options, strict: false });
const unknown = Object.keys(flags).find((name) => !(name in options));
const help = Object.keys(options).map((name) => `  --${name}`);

if (unknown) exit(2, `flags provided but not defined: -${unknown}`);
else if (flags.version) console.log(account.version);
else if (flags.help) exit(0, ['Usage of agy:', ...help].join('\n'));
else if (account.signedOut) failEarly('authentication required. Please sign in.');
else if (positionals[0] === 'models')
  for (const slug of account.models) console.log(`${slug}\t${slug.toUpperCase()}`);
else if (flags.print === '/quota' && !flags['disable-slash-commands']) showQuota();
else await takeTurn();

/** Early errors have no `init`. */
function failEarly(error) {
  emit({ event: 'result', result: { conversation_id: '', status: 'ERROR', response: '', error } });
  exit(1, `Error: ${error}`);
}

function showQuota() {
  const bucket = (id, window, left) => ({
    id,
    window,
    remaining_fraction: left,
    reset_time: '2026-12-26T01:00:00Z',
  });
  const groups = [
    { name: 'Gemini Models', buckets: [bucket('gemini-5h', '5h', 0.82)] },
    { name: 'Claude and GPT models', buckets: [bucket('3p-weekly', 'weekly', 0)] },
  ];
  emit({ status: 'SUCCESS', response: '', command: { data: { groups } } });
}

async function takeTurn() {
  const model = flags.model ?? account.models[0];
  const known = account.models.some((slug) => slug === model || slug === `${model}-${flags.effort}`);
  if (!known) return failEarly(`invalid model selection: ${model} is not recognized as a known model`);
  if (flags.effort && /-(low|medium|high|xhigh)$/.test(flags.model ?? '')) {
    return failEarly(`invalid model selection: ${model} conflicts with --effort`);
  }
  if (flags.agent && !existsSync(`.agents/agents/${flags.agent}/agent.md`)) return failEarly('unknown agent');

  const resumed = account.conversations.includes(flags.conversation);
  if (flags.conversation && !resumed)
    console.error(`warning: conversation "${flags.conversation}" not found`);
  const conversationId = resumed ? flags.conversation : randomUUID();
  // The model is named only if one was asked for.
  emit({ event: 'init', conversation_id: conversationId, init: { model: flags.model, cwd: process.cwd() } });

  const input = await text(process.stdin);
  const prompt = flags['input-format'] === 'stream-json' ? JSON.parse(input).message.content : input;
  const turn = {
    text: prompt,
    model,
    conversationId,
    flags,
    cwd: process.cwd(),
    env: process.env,
    pid: process.pid,
  };
  const { stderr, code = 0, lingers, ...fields } = await consult('/turn', turn);
  emit({ event: 'step_update', step_update: { step_type: 'agent_response', text_delta: fields.response } });
  const usage = {
    input_tokens: 120,
    output_tokens: 30,
    thinking_tokens: 12,
    cache_read_tokens: 40,
    total_tokens: 150,
  };
  const usual = {
    conversation_id: conversationId,
    status: 'SUCCESS',
    response: '',
    duration_seconds: 1,
    num_turns: 1,
    usage,
  };
  emit({ event: 'result', result: { ...usual, ...fields } });
  exit(code, stderr);
  if (lingers) setInterval(() => {}, 1_000);
}
