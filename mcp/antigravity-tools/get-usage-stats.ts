import type { Usage } from '../../src/backends/backend.ts';
import { formatDuration, plural } from '../../src/core/text.ts';
import { defineTool, READS } from '../tool.ts';
import { listRecordedUsage, type CallUsage } from './usage.ts';

type Totals = Usage & { calls: number; durationMs: number; fellBack: number };

export const getUsageStats = defineTool({
  name: 'get-usage-stats',
  description: 'The calls, tokens and time that ask-antigravity has used since this server started.',
  annotations: READS,
  input: {},
  async run() {
    const calls = listRecordedUsage();
    const total = sumUsage(calls);
    const byModel = sumUsageBy('model', calls);
    return {
      text: Object.entries({ total, ...byModel })
        .map(([name, totals]) => `${name}: ${describe(totals)}`)
        .join('\n'),
      structured: {
        totalCalls: total.calls,
        totalInputTokens: total.inputTokens,
        totalOutputTokens: total.outputTokens,
        totalCachedTokens: total.cachedTokens,
        totalThinkingTokens: total.thinkingTokens,
        totalDurationMs: total.durationMs,
        fallbackCount: total.fellBack,
        byProvider: sumUsageBy('provider', calls),
        byModel,
      },
    };
  },
});

function sumUsage(calls: CallUsage[]): Totals {
  const sum = (field: Exclude<keyof Totals, 'calls'>): number =>
    calls.reduce((total, call) => total + Number(call[field] ?? 0), 0);
  return {
    calls: calls.length,
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
    cachedTokens: sum('cachedTokens'),
    thinkingTokens: sum('thinkingTokens'),
    durationMs: sum('durationMs'),
    fellBack: sum('fellBack'),
  };
}

function sumUsageBy(field: 'provider' | 'model', calls: CallUsage[]): Record<string, Totals> {
  const names = [...new Set(calls.map((call) => call[field]))];
  return Object.fromEntries(
    names.map((name) => [name, sumUsage(calls.filter((call) => call[field] === name))]),
  );
}

function describe(totals: Totals): string {
  const { calls, inputTokens, outputTokens, cachedTokens, thinkingTokens, durationMs, fellBack } = totals;
  const tokens = `${inputTokens} in (${cachedTokens} cached), ${outputTokens} out, ${thinkingTokens} thinking`;
  return `${plural(calls, 'call')}, ${plural(fellBack, 'fallback')}, ${formatDuration(durationMs)}; tokens: ${tokens}`;
}
