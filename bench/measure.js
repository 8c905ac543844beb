import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function milliseconds(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Times two things turn about, so that a busy machine slows both alike. Gives medians, after a warm-up. */
export async function paired(subject, baseline, rounds = 15, between = async () => {}) {
  const pairs = [];
  for (let round = 0; round <= rounds; round++) {
    const ms = await milliseconds(subject);
    await between();
    pairs.push([ms, await milliseconds(baseline)]);
  }
  pairs.shift();
  return {
    ms: median(pairs.map(([ms]) => ms)),
    baselineMs: median(pairs.map(([, ms]) => ms)),
    ratio: median(pairs.map(([ms, baselineMs]) => ms / baselineMs)),
  };
}

/** Node running a one-line module in an empty environment. */
export const bareStart = () =>
  spawnSync(process.execPath, [fileURLToPath(new URL('bare.mjs', import.meta.url))], { env: {} });

export const times = ({ ratio, ms, baselineMs }) =>
  `${ratio.toFixed(2)} × (${ms.toFixed(0)} ms against ${baselineMs.toFixed(0)} ms)`;
