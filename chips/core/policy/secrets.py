"""Which files and variables hold secrets."""

import re
from functools import lru_cache

from chips.core.policy.places import ALL_BELOW, locate
from chips.core.policy.words import UNKNOWN, is_glob, may_name

_SECRET_PLACE = re.compile(
    r"""/(?:
        (?: \.(?:ssh|aws|azure|gnupg|kube|password-store) | \.?secrets | keychains | keyrings
          | \.config/(?:gcloud|gh|hub|op|rclone|sops|doctl) | etc/ssl/private
        ) (?:/|$)
      | (?: \.env(?:rc)? (?:[.-](?!(?:example|sample|template|dist)$)[^/]*)?
          | [^/\s]*\.(?:env|pem|key|p12|pfx|jks|keystore|kdbx|ppk|tfstate|tfvars)
          | [._]netrc | \.(?:npmrc|pypirc|pgpass|my\.cnf|git-credentials|vault-token|htpasswd)
          | \.(?:s3cfg|boto|dev\.vars|\w+_history) | id_(?:rsa|dsa|ecdsa|ed25519)\w*
          | \.?credentials(?:\.(?:json|toml|ya?ml|xml|ini|csv|tfrc\.json))? | kubeconfig
          | \.token | (?:access|api|auth)[-_]token | huggingface/token
          | \.terraformrc | \.m2/settings\.xml
          | \.?secrets?\.(?:json|toml|ya?ml|txt|ini) | service[-_]?account[^/]*\.json
          | \.docker(?:/config\.json)? | (?:\.codex|opencode)/auth\.json
          | oauth_creds\.json | \.claude\.json
          | etc/g?shadow-? | etc/ssh/ssh_host_\w+_key | proc/.*/(?:environ|mem)
        ) $
    )""",
    re.VERBOSE,
)
# A glob aims at secrets when it fits one of the first names and none of the second.
_SECRET_NAMES = (
    *(".env", ".env.local", ".env.production", ".envrc", ".ssh", ".aws", ".gnupg", ".kube"),
    *(".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", "id_rsa", "id_ed25519"),
    *("credentials", "credentials.json", "secrets.json", "secrets.yaml", "secrets.yml"),
    *("_.pem", "_.key", "_.env"),
)
_ORDINARY_NAMES = ("package.json", "ci.yaml", "ci.yml", "src", "core", "index.js", "tests")
_SECRET_VARIABLE = re.compile(
    r"token|secret|passw|passphrase|credential|api_?key|_key$|_pat$|_pass$|_dsn$|database_url",
    re.IGNORECASE,
)


def is_secret(place: str) -> bool:
    place = place.removesuffix(ALL_BELOW)
    if _SECRET_PLACE.search(place):
        return True
    if UNKNOWN in place:
        return is_secret(place.replace(UNKNOWN, ""))
    return is_glob(place) and any(_aims_at_secret(n) for n in place.split("/") if is_glob(n))


@lru_cache(maxsize=256)
def _aims_at_secret(glob: str) -> bool:
    return any(may_name(glob, name) for name in _SECRET_NAMES) and not any(
        may_name(glob, name) for name in _ORDINARY_NAMES
    )


def is_secret_variable(name: str) -> bool:
    return bool(_SECRET_VARIABLE.search(name))


def is_secret_file(path: str) -> bool:
    return is_secret(locate(path))
