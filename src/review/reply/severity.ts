import type { Severity } from '../../verdict/facts.ts';

/** `medium` lies between our major and minor, so the word alone does not say whether the finding should block. */
export type StatedSeverity = Severity | 'medium' | 'unknown';

// Reviewers answer in the user's language, and often translate the severity too.
const WORDS: [StatedSeverity, string][] = [
  [
    'critical',
    `critical blocker fatal p0 s0 sev0 critico critica critique bloquant kritisch kritiek krytyczny kritik
     критическая критический критично 严重 嚴重 致命 致命的 クリティカル 치명적 심각`,
  ],
  [
    'major',
    `major high important serious severe error blocking p1 s1 sev1 mayor maior maggiore majeur majeure grave alto
     alta importante eleve hoch schwer schwerwiegend wichtig hoog powazny yuksek серьезная серьезный высокая
     высокий важно 主要 重要 重大 高 높음 중요 주요`,
  ],
  [
    'medium',
    `medium moderate normal warning p2 s2 sev2 medio media moderado moyen moyenne modere mittel gemiddeld sredni
     orta средняя средний 中 中等 一般 중간 보통`,
  ],
  [
    'minor',
    `minor low nit nitpick info informational note trivial suggestion style cosmetic optional nonblocking p3 p4
     s3 s4 sev3 sev4 menor minore mineur mineure leve bajo baja baixo baixa basso bassa faible gering geringfugig
     niedrig klein laag drobny niski dusuk незначительная незначительный низкая низкий 次要 轻微 輕微 軽微 低 建议
     경미 낮음 사소`,
  ],
];

/** Splits text into words, in lower case and without accents. */
const toWords = (text: string): string[] =>
  text
    .normalize('NFD')
    .toLowerCase()
    .replace(/\p{M}|(?<=\b(?:non|not|sev))[- ]/gu, '')
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** Of several words, as in "P1 (high)" or "minor to major", the most severe counts. */
export function parseSeverity(text: string): StatedSeverity {
  const stated = toWords(text);
  return WORDS.find(([, words]) => toWords(words).some((word) => stated.includes(word)))?.[0] ?? 'unknown';
}

/**
 * A reviewer who approves beside a medium finding means that it does not block. A word that we do not know
 * could mean anything, so it counts as major.
 */
export function resolveSeverity(stated: StatedSeverity, isApproved: boolean): Severity {
  if (stated === 'medium') return isApproved ? 'minor' : 'major';
  return stated === 'unknown' ? 'major' : stated;
}
