// The Linux half of git-relay.c. It runs the real git with the settings that Git for Windows has by default,
// and spells paths as that does: `C:/Users/...`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';

const WINDOWS_DEFAULTS = [
  'core.autocrlf=true',
  'core.fileMode=false',
  'core.ignoreCase=true',
  'core.symlinks=false',
];
const END_OF_REQUEST = Buffer.from('\0\x02\0', 'utf16le');

/** Serves until `t` ends, and returns the port. `drive` is the folder that wine shows as `C:`; `Z:` is the root. */
export async function startGitRelay(t, drive) {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    let received = Buffer.alloc(0);
    socket.on('error', () => {});
    socket.on('data', function readRequest(chunk) {
      received = Buffer.concat([received, chunk]);
      const end = received.indexOf(END_OF_REQUEST);
      if (end === -1) return;
      socket.off('data', readRequest);
      const git = runGit(received.toString('utf16le', 0, end).split('\0'), drive, socket);
      git.stdin.on('error', () => {}).write(received.subarray(end + END_OF_REQUEST.length));
      socket.pipe(git.stdin);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return server.address().port;
}

function runGit(request, drive, socket) {
  const toLinux = (word) =>
    word.replace(
      /(?<=^|=)([cz]):([\\/].*)$/i,
      (_, letter, rest) => (/c/i.test(letter) ? drive : '') + rest.replaceAll('\\', '/'),
    );
  const [cwd, ...words] = request.map(toLinux);
  const separator = words.indexOf('\x01');
  const variables = Object.fromEntries(words.slice(separator + 1).map((word) => word.split(/=(.*)/s, 2)));
  const settings = WINDOWS_DEFAULTS.flatMap((setting) => ['-c', setting]);
  const git = spawn('git', [...settings, ...words.slice(0, separator)], {
    cwd,
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...variables },
  });
  const toHeader = (stream, number) => Buffer.from(Int32Array.of(stream, number).buffer);
  for (const stream of [1, 2]) {
    git.stdio[stream].on('data', (chunk) => {
      const bytes = Buffer.from(chunk.toString('latin1').replaceAll(`${drive}/`, 'C:/'), 'latin1');
      socket.write(Buffer.concat([toHeader(stream, bytes.length), bytes]));
    });
  }
  return git.on('error', () => {}).on('close', (code) => socket.end(toHeader(0, code ?? 128)));
}
