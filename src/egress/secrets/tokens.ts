import { makeRunFinder } from './runs.ts';
import { getTrailingSpan, pattern, type Secret } from './secret.ts';
import { isWordy } from './words.ts';

// No form captures, and none can fail after an unbounded repeat: that keeps the search linear.
const TOKENS: [label: string, form: RegExp][] = [
  ['github-token', /gh[pousr]_(?:\d+_eyJ[\w.-]{30,}|[A-Za-z\d]{30,})|github_pat_\w{40,}/],
  ['gitlab-token', /gl(?:pat|dt|rt|ptt|cbt|ft|oas|soat|agent|imt)-[\w-]{20,}(?:\.\w\w\.\w{9}|\.\w{9}\b)?/],
  ['anthropic-key', /sk-ant-[a-z]{3,8}\d\d-[\w-]{32,}/],
  ['openrouter-key', /sk-or-v1-[\da-f]{48,}/],
  ['openai-key', /sk-(?:proj|svcacct|admin)-[\w-]{32,}|sk-[A-Za-z\d]{20}T3BlbkFJ[A-Za-z\d]{20,}/],
  [
    'api-key',
    /sk[-_](?:[a-z]{2,4}-)?[A-Za-z\d]{32,}|(?:xai-|gsk_|pplx-|r8_|nvapi-|tvly-|pcsk_|lsv2_)[\w-]{32,}/,
  ],
  ['api-key', /fw_[A-Za-z\d]{22,}|csk-[a-z\d]{40,}|tgp_v1_[\w-]{40,}|jina_[\da-f]{32}[\w-]{20,}/],
  ['google-key', /AIza[\w-]{35,}|AQ\.Ab[\w-]{40,}|GOCSPX-[\w-]{24,}/],
  ['google-token', /ya29\.(?:c\.)?[\w-]{30,}|1\/\/0[\w-]{40,}/],
  ['aws-key-id', /A[KS]IA[A-Z\d]{16}\b/],
  ['aws-key', /ABSK[A-Za-z\d+/]{100,}=*/],
  ['slack-token', /xox[abeprs](?:\.xox[bp])?-\d[A-Za-z\d-]{16,}|xapp-\d-[A-Za-z\d-]{24,}/],
  ['stripe-key', /[sr]k_(?:live|test|prod)_[A-Za-z\d]{16,}|whsec_[A-Za-z\d+/]{24,}=*/],
  ['npm-token', /npm_[A-Za-z\d]{36,}/],
  ['pypi-token', /pypi-Ag[\w-]{50,}/],
  ['registry-token', /rubygems_[\da-f]{48}|dckr_[op]at_[\w-]{24,}|oy2[a-z\d]{43}\b|AKCp[A-Za-z\d]{60,}/],
  ['huggingface-token', /hf_[A-Za-z\d]{30,}/],
  ['sendgrid-key', /SG\.[\w-]{20,24}\.[\w-]{40,}/],
  ['shopify-token', /shp(?:at|ca|pa|ss)_[\da-f]{32,}/],
  ['square-token', /sq0(?:atp|csp)-[\w-]{22,}/],
  ['digitalocean-token', /do[opr]_v1_[\da-f]{64}/],
  ['vault-token', /hv[sbr]\.[\w-]{24,}/],
  ['atlassian-token', /AT[AC]TT3[\w=-]{60,}/],
  ['twilio-key', /SK[\da-f]{32}\b/],
  ['databricks-token', /dapi[\da-f]{32}\b/],
  ['doppler-token', /dp\.(?:pt|st|sa|ct)\.(?:[\w-]{1,35}\.)?[A-Za-z\d]{40,}/],
  ['grafana-token', /gl(?:sa|c)_[\w+/]{32,}=*/],
  ['sentry-token', /sntry[su]_[\w+/=]{40,}/],
  ['age-key', /AGE-SECRET-KEY-1[A-Z\d]{58}/],
  [
    'token',
    /(?:lin_api_|ntn_|sbp_|sb_secret_|nfp_|figd_|pul-|PMAK-|NRAK-|tskey-|pscale_|xkeysib-|fm2_|ops_eyJ)[\w-]{24,}/,
  ],
  ['jwt', /eyJ(?:(?![-_]eyJ)[\w-]){10,}\.(?:(?![-_]eyJ)[\w-])*\.[\w-]{10,}(?:\.[\w-]{10,}){0,2}/],
];

/** A token starts a word, or follows an escape such as `\n` or `%3D`. */
const WORD_START = /(?<![A-Za-z\d])|(?<=\\[nrt]|%[\dA-F]{2}|\\u00[\da-f]{2})/;
const ANY_TOKEN = new RegExp(
  `(?:${WORD_START.source})(?:${TOKENS.map(([, form]) => `(${form.source})`).join('|')})`,
  'g',
);

const findLongWords = makeRunFinder(/[\w.+/=%\\-]/, 20);

/** An Azure client secret has no prefix, but its fifth and sixth characters are always `Q~`. */
const AZURE_SECRET = pattern('g', /Q~(?<=(?<![\w.~])([\w.~-]{3}\d)Q~)/, /[\w.~-]{31,34}/);

/** Documentation's tokens: a row of one character, or words after the prefix. */
const isExample = (token: string): boolean =>
  /([xX0*])\1{11}|EXAMPLE/.test(token.slice(0, 48)) ||
  (/^\D*[a-z]\D*$/.test(token.slice(0, 96)) && isWordy(token));

/** Tokens known by their form alone. */
export function findTokens(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const run of findLongWords(text)) {
    const word = text.slice(run.start, run.end);
    ANY_TOKEN.lastIndex = 0;
    for (let match; (match = ANY_TOKEN.exec(word));) {
      const [label] = TOKENS[match.indexOf(match[0], 1) - 1] ?? [];
      const start = run.start + match.index;
      if (label && !isExample(match[0])) secrets.push({ label, start, end: start + match[0].length });
    }
  }
  for (const match of text.matchAll(AZURE_SECRET)) {
    secrets.push({ label: 'azure-secret', ...getTrailingSpan(match, match[1] + match[0]) });
  }
  return secrets;
}
