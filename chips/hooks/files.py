"""Which files a call touches, and the risk in that."""

import os

from chips.client.values import Record

_PATH_FIELDS = ("file_path", "notebook_path", "absolute_path", "filePath", "path", "dir_path")
_PATTERN_FIELDS = ("glob", "include", "include_pattern", "paths")
PATCH_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")

_SECRET_FOLDERS = {".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker", ".password-store"}
_SECRET_FOLDERS |= {"gcloud", "keychains", "keyrings", ".secrets"}
_SECRET_NAMES = {".env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials"}
_SECRET_NAMES |= {"credentials", "credentials.json", ".credentials.json", "credentials.toml"}
_SECRET_NAMES |= {"auth.json", "oauth_creds.json", ".claude.json", ".vault-token", ".htpasswd"}
_SECRET_NAMES |= {"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".my.cnf", ".bash_history"}
_SECRET_NAMES |= {f"secrets.{ending}" for ending in ("json", "yaml", "yml", "toml")}
_SECRET_ENDINGS = (".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".kdbx", ".env")
_SECRET_ENDINGS_TOO = (".tfvars", ".tfstate", "/etc/shadow", "/environ", "/gh/hosts.yml")
_SAMPLE_ENDINGS = (".example", ".sample", ".template", ".dist")


def paths_in(tool_input: Record, cwd: str) -> list[str]:
    """Every path and path pattern that the input names, made absolute."""
    named: list[object] = []
    for field in (*_PATH_FIELDS, *_PATTERN_FIELDS):
        value = tool_input.get(field)
        named += value if isinstance(value, list) else [value]
    if isinstance(patch := tool_input.get("command"), str):
        lines = (line.strip() for line in patch.split("\n"))
        named += [line.partition(": ")[2] for line in lines if line.startswith(PATCH_HEADINGS)]
    given = (name.strip().replace("\0", "") for name in named if name and isinstance(name, str))
    return [os.path.join(cwd, os.path.expanduser(name)) for name in given]


def is_secret(path: str) -> bool:
    """By its own name, or by the name of what it links to."""
    return _names_a_secret(os.path.normpath(path)) or _names_a_secret(os.path.realpath(path))


def _names_a_secret(path: str) -> bool:
    path = path.lower().rstrip("*")
    parts = path.split("/")
    name = parts[-1].lstrip("*")
    if not _SECRET_FOLDERS.isdisjoint(parts):
        return True
    if name.endswith(_SAMPLE_ENDINGS):
        return False
    by_ending = path.endswith(_SECRET_ENDINGS + _SECRET_ENDINGS_TOO)
    return by_ending or name in _SECRET_NAMES or name.startswith(".env.")


def is_within(path: str, folder: str) -> bool:
    path, folder = os.path.realpath(path), os.path.realpath(folder)
    return os.path.commonpath((path, folder)) == folder


def risk_of_reading(paths: list[str], project: str, searches: bool) -> list[str]:
    """A search of the contents of a folder outside the project may turn up any secret."""
    sweeps = searches and any(
        not is_within(path, project) and not os.path.isfile(path) for path in paths
    )
    return ["credential"] if sweeps or any(map(is_secret, paths)) else []


def risk_of_writing(paths: list[str], project: str, notes_folders: list[str]) -> list[str]:
    home = os.path.realpath(os.path.expanduser("~"))

    def is_ordinary(path: str) -> bool:
        if any(is_within(path, folder) for folder in notes_folders):
            return True
        if ".git" in os.path.realpath(path).lower().split("/"):  # Its hooks and config run code.
            return False
        if is_within(home, project):  # Started in the home folder, whose dot-files are no project.
            return is_within(path, home) and "/." not in os.path.realpath(path).removeprefix(home)
        return is_within(path, project)

    risk = ["credential"] if any(map(is_secret, paths)) else []
    return risk if paths and all(map(is_ordinary, paths)) else [*risk, "destructive"]
