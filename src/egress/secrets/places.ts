import { parseSecretName } from './names.ts';
import { getTrailingSpan, escapeRegExp, matchAt, pattern, type Secret } from './secret.ts';
import { isGiven, isSecretValue } from './values.ts';
import { isRandom, isWordy } from './words.ts';

interface SecretContext {
  label: string;
  /** Plain texts, one of which announces the place. */
  cues: string[];
  /** Is tried where the cue ends. The value is its first group. */
  form: RegExp;
  accepts?: (value: string) => boolean;
}

const ARGUMENT = /["']?((?<=")[^"\n]{3,200}(?=")|(?<=')[^'\n]{3,200}(?=')|[^\s"'`-][^\s"'`]{2,200})/;
/** The rest of one command, across continued lines. */
const ARGUMENTS = /(?:[ \t]+[^\s|;&]{1,200}|(?<=\\)\r?\n[\d:+-]{0,8}){0,16}?[ \t]+/;
const QUOTED = /["']([^"'\n]{6,200})["']/;
const QUOTED_WORD = /["']([^\s"']{6,200})["']/;

const option = (commands: string[], flag: RegExp): SecretContext => ({
  label: 'password',
  cues: commands,
  // A flag may be quoted together with its value, or be an item of a list: `['mysql', '-pSecret']`.
  form: pattern('', /(?:\.exe)?(?:["'],?)?/, ARGUMENTS, /\[?["']?/, flag, ARGUMENT),
});

/** One argument of a call, with its comma: a string, or an expression with at most one level of brackets. */
const CALL_ARGUMENT = /\s{0,80}(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|\([^()\n]{0,80}\)|[^\s,()"']){1,200},/;

const isPassword = (value: string): boolean => isSecretValue(value, 'password', 'literal');
const isUnlikeAName = (value: string): boolean =>
  isPassword(value) && /^(?=.*[a-z])(?=.*[\d!@#$%])[^\s:/.()]+$/.test(value);

/** Calls that take a password, with no name beside it, after a number of other arguments. */
const call = (cues: string[], argumentsBefore: number, accepts = isPassword): SecretContext => ({
  label: 'password',
  cues,
  form: pattern('', '(?:', CALL_ARGUMENT, `){${argumentsBefore}}`, /\s{0,80}/, QUOTED),
  accepts,
});

const isCredential = (value: string): boolean =>
  (isRandom(value, 8) || /^(?=.*\d).{16}/.test(value)) && !value.includes('://');

const HEADER_VALUE = / +([\w.~+/|:-]{8,}=*)/;

const PLACES: SecretContext[] = [
  // scheme://user:password@host, where a careless password holds an @ of its own
  {
    label: 'password',
    cues: ['://', ':]//', ':\\/\\/'],
    form: /[^\s:/"'`<>]{0,128}:(?!\d{1,5}[/?#,])([^\s/"'`<>]{3,256}|[\w+/=]{8,256})@[\w[${-]/,
  },
  { label: 'token', cues: ['://'], form: /([\w-]{20,256}):?(?:x-oauth-basic)?@\w/, accepts: isCredential },
  // Go's MySQL driver and Oracle's JDBC driver
  { label: 'password', cues: ['@tcp('], form: /(?<=\w:([^\s:"'`]{3,64})@tcp\()/ },
  { label: 'password', cues: ['jdbc:oracle:'], form: /\w+:\w+\/([^\s@"']{3,64})@/ },
  { label: 'token', cues: ['Bearer', 'bearer', 'BEARER'], form: HEADER_VALUE, accepts: isCredential },
  {
    label: 'token',
    cues: ['Authorization', 'authorization', 'AUTHORIZATION'],
    form: pattern('', /(?! \w)[\\"'\]:=>, ]{1,12}[A-Za-z-]{3,16}/, HEADER_VALUE),
    accepts: isCredential,
  },
  {
    label: 'password',
    cues: ['Basic '],
    form: /([A-Za-z\d+/]{8,}=*)/,
    accepts: (value) => /^[ -~]+:[ -~]+$/.test(Buffer.from(value, 'base64').toString()),
  },
  {
    label: 'signature',
    cues: ['sig=', 'signature=', 'Signature='],
    form: /(?<=[?&;](?:X-Amz-|X-Goog-)?\w{3,9}=)([\w%+/~=-]{16,})/,
  },
  {
    label: 'webhook',
    cues: ['hooks.slack.com/'],
    form: /(?:services|workflows|triggers)\/(?:\w{1,24}\/){2,3}(\w{20,})/,
  },
  { label: 'webhook', cues: ['discord'], form: /(?:app)?\.com\/api\/webhooks\/\d+\/([\w-]{40,})/ },
  { label: 'telegram-token', cues: [':AA'], form: /(?<=\d{8}:(?=([\w-]{35})(?![\w-]))AA)/ },
  { label: 'terraform-token', cues: ['.atlasv1.'], form: /([\w=-]{40,})/ },
  // The private members of a JSON Web Key
  {
    label: 'private-key',
    cues: ['"d":', '"p":', '"q":', '"k":', '"dp":', '"dq":', '"qi":'],
    form: / ?"([\w-]{43,})"/,
    accepts: isCredential,
  },
  {
    label: 'password',
    cues: ['IDENTIFIED ', 'identified '],
    form: pattern('', /(?:(?:WITH|with) \w+ )?(?:BY|by) /, QUOTED),
  },
  // requests.get(url, auth=("user", "password")), new NetworkCredential("user", "password")
  {
    label: 'password',
    cues: ['auth=(', 'Auth(', 'Authentication(', 'Credential(', 'Credentials(', 'Login(', 'login('],
    form: pattern('', /["'][^"'\n]{1,80}["'], ?/, QUOTED_WORD),
    accepts: (value) => /\d/.test(value) || !isWordy(value),
  },
  call(['login(', 'oci_connect(', 'SetBasicAuth(', 'simple_bind_s(', 'NetworkCredential('], 1),
  call(['mysqli_connect(', 'mysql_connect(', 'mysql_pconnect(', 'odbc_connect(', 'mysqli(', 'PDO('], 2),
  call(['getConnection(', 'Sequelize(', 'ftp_login(', 'ldap_bind(', 'imap_open(', 'PlainAuth(', 'FTP('], 2),
  call(['mysql.connect(', 'MySQLdb.connect(', 'mssql.connect(', 'DBI->connect('], 2),
  call(['_real_connect('], 3),
  // Many other things have these names, so the value must look like a password.
  call(
    ['Login(', 'authenticate(', 'Authenticate(', 'signIn(', 'AndPassword(', 'WiFi.begin(', 'connect('],
    1,
    isUnlikeAName,
  ),
  call(['connect(', 'Connect(', 'AndPassword('], 2, isUnlikeAName),
  // Weather and search services call their key an app id.
  {
    label: 'api-key',
    cues: ['appid', 'APPID', 'appId', 'app_id', 'APP_ID'],
    form: /["']? ?[:=] ?["']?([\da-f]{32})(?![\w-])/,
  },
  {
    label: 'secret',
    cues: ['jwt.sign(', 'jwt.verify(', 'jwt.encode(', 'jwt.decode('],
    form: pattern('', /(?:\w{1,40}|\{[^{}\n]{0,200}\}), ?/, QUOTED_WORD),
  },
  { label: 'password', cues: ['SecureString '], form: pattern('', /(?:-String )?/, QUOTED) },
  // The words that restore a wallet
  {
    label: 'secret',
    cues: ['mnemonic', 'MNEMONIC'],
    form: /["']? ?[:=] ?["']?((?:[a-z]{3,8} ){11,23}[a-z]{3,8})/,
  },
  option(['curl'], /(?:-u ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,80}:/),
  option(['mysqldump', 'mysqladmin', 'mysql', 'mariadb'], /-p/),
  option(['sshpass', 'mongosh', 'mongodump', 'mongorestore'], /-p(?:["'],?)? +/),
  option(
    ['docker login', 'podman login', 'registry login', 'az login', 'oc login', 'cf login'],
    /-p(?:["'],?)? +/,
  ),
  option(['redis-cli'], /-a(?:["'],?)? +/),
  option(['sqlcmd'], /-P(?:["'],?)? +/),
];

const BY_CUE = new Map<string, SecretContext[]>();
for (const place of PLACES) {
  const sticky = { ...place, form: pattern('dy', place.form) };
  for (const cue of place.cues) BY_CUE.set(cue, [...(BY_CUE.get(cue) ?? []), sticky]);
}

/** A search for plain texts is twice as quick as one for the forms. */
const ANY_CUE = pattern('g', [...BY_CUE.keys()].map(escapeRegExp).join('|'));

const COOKIE_HEADER = /cookie["'\\\]]{0,4}(?::| ?=|,) ?[["'`\\]{0,4}(?=[\w.-]{1,80}=)/gi;
const COOKIE = /(?:; ?)?([\w.-]{1,80})=([^\s;"'`\\]*)/y;

function* findCookies(text: string): Generator<Secret> {
  let read = 0;
  for (const header of text.matchAll(COOKIE_HEADER)) {
    if (header.index < read) continue;
    read = header.index + header[0].length;
    for (let cookie; (cookie = matchAt(COOKIE, text, read)); read += cookie[0].length) {
      const [, name = '', value = ''] = cookie;
      if (value.length < 8 || /^(?:path|domain|expires|_ga\w*)$/i.test(name)) continue;
      const namesASecret = /sess|sid$/i.test(name) || parseSecretName(name) !== undefined;
      if ((namesASecret ? isCredential(value) : isRandom(value, 20)) && isGiven(value)) {
        yield { label: 'cookie', ...getTrailingSpan(cookie, value) };
      }
    }
  }
}

/** Secrets known by where they stand: in a URL, a header, a cookie, a statement or a command's option. */
export function findPlacedSecrets(text: string): Secret[] {
  const secrets = [...findCookies(text)];
  for (const { 0: cue, index } of text.matchAll(ANY_CUE)) {
    for (const { label, form, accepts } of BY_CUE.get(cue) ?? []) {
      const [start, end] = matchAt(form, text, index + cue.length)?.indices?.[1] ?? [0, 0];
      const value = text.slice(start, end);
      if (value && (accepts?.(value) ?? true) && isGiven(value)) secrets.push({ label, start, end });
    }
  }
  return secrets;
}
