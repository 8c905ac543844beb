const words = (list: string): string[] => list.trim().split(/\s+/);

/** Globs that match at any depth and in any letter case, by the reason that a refusal gives. */
const rules = {
  'git’s own data': words('.git .git/**'),
  'environment file': words('.env* *.env .env/** .envs/** .dev.vars .flaskenv'),
  'key file': words(`
    *.pem *.key *.p8 *.pk8 *.ppk *.gpg *.pgp *_rsa *_dsa *_ecdsa *_ed25519 *_ecdsa_sk *_ed25519_sk
    id_rsa.bak id_rsa.old id_ed25519.bak id_ed25519.old *.pem.bak *.key.bak ssh_host_*_key
    .ssh/** .gnupg/**`),
  keystore: words('*.p12 *.pfx *.pkcs12 *.jks *.jceks *.keystore *.keytab *.kdbx *.keychain *.keychain-db'),
  'credential file': words(`
    .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .htpasswd .git-credentials .dockercfg .s3cfg .boto
    .vault-token .vault_pass .terraformrc *.tfstate *.tfstate.backup *.ovpn kubeconfig *.kubeconfig
    credentials .credentials credentials.json .credentials.json credentials.yml credentials.yaml
    credentials.toml credentials.xml credentials.ini credentials.csv credentials.tfrc.json
    *_credentials.json *-credentials.json oauth_creds.json client_secret*.json
    service-account*.json service_account*.json serviceaccount*.json *-adminsdk-*.json
    .secrets secrets.json secrets.yml secrets.yaml secrets.toml
    .aws/** .azure/accessTokens.json .azure/msal_token_cache.* .kube/config .docker/config.json
    .codex/auth.json .config/gh/hosts.yml .config/gcloud/** .dualbrain/**`),
};

/** Environment files that exist to be shared. Their values still pass the redactor. */
const TEMPLATE =
  /(^|\/)(\.env[^/]*[._-](example|sample|template|tmpl|tpl|dist)|\.?(example|sample|template)\.env)$/i;

const asPattern = (glob: string): string =>
  glob.replace(/\*\*|[*.]/g, (token) => ({ '**': '.*', '*': '[^/]*' })[token] ?? '\\.');

const patterns = Object.entries(rules).map(([reason, globs]) => ({
  reason,
  pattern: new RegExp(`(?:^|/)(?:${globs.map(asPattern).join('|')})$`, 'is'),
}));

/** Why the built-in rules forbid a path, written with forward slashes; nothing if they do not. */
export function findForbiddenReason(path: string): string | undefined {
  // A template is judged as any other file of its folder.
  const judged = path.replace(TEMPLATE, '$1template');
  return patterns.find(({ pattern }) => pattern.test(judged))?.reason;
}
