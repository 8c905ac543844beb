import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { projectRoot, run, writeFiles } from '../../../support/user.js';

/** A Windows user with a scratch profile, whose name has a space and an accent, and the plugin installed in it. */
export async function newWindowsUser(t) {
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'dualbrain-')));
  const home = join(scratch, 'Zoë Dev');
  mkdirSync(home);
  const env = {
    ...process.env,
    USERPROFILE: home,
    // No test may start a browser that could reach the real site.
    CHATGPT_BRAIN_CHROME_PATH: join(scratch, 'no-chrome.exe'),
  };
  env[Object.keys(env).find((name) => /^path$/i.test(name))] += `;${join(home, '.local/bin')}`;
  t.after(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 20 }));

  const user = {
    home,
    env,
    state: join(home, '.dualbrain'),
    plugin: join(home, '.gemini/config/plugins/dualbrain'),
    installed: await run(process.execPath, [join(projectRoot, 'dist/bin/dualbrain'), 'install'], { env }),

    /** Runs a line as typed into cmd. */
    type: (line, options) => run(line, [], { shell: true, cwd: home, env, ...options }),

    /** A repository with `files` committed, and checked out with CRLF. */
    repository(name, files) {
      const path = join(home, 'code', name);
      const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
      const git = (...args) =>
        execFileSync('git', ['-C', path, ...identity, ...args], { env, stdio: 'pipe' });
      const write = (changed) =>
        writeFiles(
          path,
          Object.fromEntries(Object.entries(changed).map(([file, text]) => [file, toCrlf(text)])),
        );
      const commit = () => [git('add', '-A'), git('commit', '-qm', 'Change')];
      write(files);
      git('init', '-qb', 'main');
      commit();
      return {
        path,
        git,
        write,
        commit,
        type: (line, options) => user.type(line, { cwd: path, ...options }),
      };
    },
  };
  return user;
}

const toCrlf = (text) => text.replaceAll('\n', '\r\n');
