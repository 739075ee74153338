"""Recognises the files that exist to hold credentials. They are never read."""

import re

from graphlin.core.privacy.shapes import provider_tokens

_CREDENTIAL_FILE = re.compile(
    r"""(?:^|/)(?:
        \.(?:ssh|aws|gnupg|kube|azure|env\.d|envs|secrets)/.*
      | \.docker/config\.json
      | \.env(?:[._-][^/]*)? | \.envrc | \.flaskenv | \.dev\.vars(?:\.[^/]*)?
      | [._]netrc | \.(?:npmrc|pypirc|pgpass|my\.cnf|htpasswd|git-credentials|dockercfg|s3cfg|boto|vault-token)
      | id_(?:rsa|dsa|ecdsa|ed25519)[^/.]* | kubeconfig(?:\.ya?ml)?
      | \.?(?:[^/]*[._-])?(?:secrets?|credentials)\.(?:json|ya?ml|toml|ini|cfg|conf|properties|txt|xml|csv)
      | \.?(?:secrets|credentials)
      | (?:client[_-]secret|service[_-]?account)[^/]*\.json
      | [^/]*\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|tfvars|tfvars\.json|tfstate|tfstate\.backup)
    )\Z""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


def is_credential_file(path: str) -> bool:
    """Whether a file must never be read. Templates like `.env.example` count, as real values get pasted into them."""
    return _CREDENTIAL_FILE.search(path) is not None or is_secret_path(path)


def is_secret_path(path: str) -> bool:
    """Whether a path itself holds a token. It is an id and cannot be redacted, so nothing may name the file."""
    return any(provider_tokens(path.encode(errors="replace")))
