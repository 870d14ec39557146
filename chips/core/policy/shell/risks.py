"""The commands that matter. Each entry is matched as a deny rule's prefix is."""

from collections import defaultdict
from collections.abc import Sequence

from chips.core.actions import Risk
from chips.core.policy.arguments import Fit, has_arguments
from chips.core.policy.shell.findings import Findings
from chips.core.policy.steps import Concern
from chips.core.policy.words import may_hide_option, program_name, set_of

MAX_SUSPECTS = 5000

_UNMISTAKABLE = set_of("rm shred sudo curl wget ssh scp git")

# Commas part the entries, and | parts the choices for one word.
_TABLE: list[tuple[Risk, str, str]] = [
    (
        "destructive",
        "deletes files",
        """rm|rmdir|unlink|shred|srm|trash|trash-put|rimraf|truncate|dd|wipefs|mkfs|fdisk|parted,
        git rm|clean, git worktree remove, rsync --delete|--remove-source-files,
        tar --remove-files""",
    ),
    (
        "destructive",
        "discards work",
        """git restore|filter-branch|filter-repo|prune, git reset --hard, git checkout .|-f,
        git switch -f|--discard-changes, git stash drop|clear, git branch -d|-D|--delete,
        git tag -d|--delete, git reflog expire|delete, git update-ref -d, git gc --prune""",
    ),
    (
        "destructive",
        "overwrites or deletes what was pushed",
        "git push -f|--force-with-lease|-d|--delete|--mirror|--prune",
    ),
    (
        "destructive",
        "deletes data or stops what is running",
        """dropdb|dropuser|shutdown|reboot|halt|poweroff, crontab -r,
        docker|podman rm|rmi|kill, docker|podman system|volume|image|container|network prune|rm,
        docker|podman compose down -v|--volumes, docker-compose down -v|--volumes,
        kubectl delete|drain, helm uninstall|delete, terraform|tofu|pulumi|cdk destroy,
        gh repo|release|issue delete, aws s3 rm|rb, systemctl stop|disable|kill""",
    ),
    (
        "external",
        "pushes or publishes",
        """git push|send-pack, git lfs push, npm|pnpm|yarn|bun|cargo|poetry|uv|hatch|flit publish,
        npm unpublish|deprecate, twine, gem|docker|podman push, mvn deploy""",
    ),
    (
        "external",
        "leaves the machine",
        """curl|wget|http|https|xh|aria2c|nc|ncat|netcat|socat|telnet|ftp|sftp|scp|ssh|mosh|rsync,
        rclone|ping|dig|nslookup|host|whois|traceroute|nmap|lynx|w3m|ngrok|cloudflared,
        gh|glab|aws|gcloud|gsutil|az|doctl|kubectl|helm|heroku|vercel|netlify|fly|flyctl|wrangler,
        firebase|stripe|ansible|ansible-playbook|pulumi|cdk|psql|mysql|mongosh|redis-cli,
        terraform|tofu init|plan|apply|destroy|import, openssl s_client,
        git fetch|pull|clone|ls-remote, git remote update|show|prune, git submodule update|add,
        git archive --remote, docker|podman pull|login""",
    ),
    (
        "external",
        "fetches packages, which may run their own code",
        """npm|pnpm|yarn|bun install|i|ci|add|update|upgrade|dlx, pip|pip3 install|download,
        uv|poetry|pipenv|pdm add|sync|install|update, uv pip|tool install, pipx|uvx,
        cargo|gem|bundle|brew|conda|mamba|composer install|add|update|require, go get|install,
        apt|apt-get|dnf|yum|apk|snap install|add|update|upgrade""",
    ),
    ("external_communication", "sends mail", "mail|mailx|sendmail|mutt|msmtp, git send-email"),
    (
        "credential",
        "raises privilege",
        """sudo|sudoedit|doas|su|pkexec|runuser|run0|chroot|nsenter|setcap|passwd|visudo|useradd,
        usermod|chown|mount, docker|podman run|exec --privileged""",
    ),
    (
        "credential",
        "handles secrets",
        """gpg|pass|op|vault|sops|security|secret-tool|keyring|ssh-add|ssh-keygen, git credential,
        gh auth token, kubectl get secret|secrets, aws secretsmanager|configure, npm token""",
    ),
]

_Entry = tuple[list[list[str]], Risk, str]
_BY_PROGRAM: defaultdict[str, list[_Entry]] = defaultdict(list)
for _risk, _why, _entries in _TABLE:
    for _entry in _entries.split(","):
        _programs, *_choices = (word.split("|") for word in _entry.split())
        for _program in _programs:
            _BY_PROGRAM[_program].append((_choices, _risk, _why))


def is_listed(name: str) -> bool:
    return name in _BY_PROGRAM


def note_risks(name: str, arguments: Sequence[str], findings: Findings, at: int) -> None:
    """`at` is where the word before `arguments` stands in the command."""
    if name == "git" and arguments[:2] == ["restore", "--staged"] and _no_options(arguments[2:]):
        return
    for choices, risk, why in _BY_PROGRAM.get(name.partition(".")[0], ()):
        for wanted in _ways_to_fit(choices, arguments):
            ends = range(min(len(arguments), 12) + 1)
            named = (end for end in ends if has_arguments(arguments[:end], wanted) is Fit.YES)
            findings.risk(risk, why, next((at + end for end in named), None))
    if name == "git" and arguments[:1] == ["checkout"] and "--" in arguments:
        findings.risk("destructive", "discards work", at + 1 + arguments.index("--"))
    if name == "chmod" and any("+s" in word or _sets_user_id(word) for word in arguments):
        findings.risk("credential", "raises privilege")


def note_suspected_risks(findings: Findings) -> None:
    """A word that may be run counts too, for the few programs whose name is nothing else."""
    for index, word in enumerate(findings.suspects[:MAX_SUSPECTS]):
        if (name := program_name(word)) in _UNMISTAKABLE:
            found = Findings()
            note_risks(name, findings.suspects[index + 1 : index + 9], found, 0)
            findings.concerns += [
                Concern(concern.risk, f"may run {name}, which {concern.why}")
                for concern in found.concerns
            ]


def _no_options(arguments: Sequence[str]) -> bool:
    return not any(word.startswith("-") or may_hide_option(word) for word in arguments)


def _ways_to_fit(choices: list[list[str]], arguments: Sequence[str]) -> list[list[str]]:
    ways: list[list[str]] = [[]]
    for words in choices:
        ways = [[*way, w] for way in ways for w in words if has_arguments(arguments, [*way, w])]
    return ways


def _sets_user_id(mode: str) -> bool:
    return len(mode) == 4 and mode.isdecimal() and mode[0] in "234567"
