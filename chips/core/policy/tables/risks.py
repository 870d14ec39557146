"""The commands that matter: (risk, what to say of them, commands).

Each is matched as a deny rule's prefix is, so its options may stand anywhere, and `*` is not used.
A command that is listed nowhere asks at level 2 as well. Listing it here tells the person why, and
keeps a wide allow rule from covering it.
"""

from chips.core.actions import Risk

COMMANDS: list[tuple[Risk, str, str]] = [
    (
        "destructive",
        "deletes files",
        """rm|unlink|trash|trash-put|rimraf|shred|srm|truncate|dd, git rm|clean,
        git worktree remove, rsync --delete|--remove-source-files, tar --remove-files, zip -m,
        zstd --rm, gsutil rsync -d, patch -R|--reverse""",
    ),
    (
        "destructive",
        "overwrites a disk",
        """wipefs|mkfs|mkswap|newfs|newfs_apfs|newfs_hfs|fdisk|sfdisk|gdisk|parted|gpart|blkdiscard,
        diskutil partitionDisk|reformat|zeroDisk|randomDisk""",
    ),
    (
        "destructive",
        "discards work",
        """git restore|filter-branch|filter-repo|prune, git reset --hard|--merge,
        git checkout -f|-B|-p, git switch -f|-C|--force-create|--discard-changes,
        git stash drop|clear, git notes remove|prune, git mv -f, git apply -R|--reverse,
        git fetch -u|-P|--update-head-ok, git branch -d|-D|-f|-M|-C|--delete,
        git tag -d|-f|--delete,
        git reflog expire|delete, git update-ref -d, git gc --prune, git read-tree -u""",
    ),
    (
        "destructive",
        "overwrites or deletes what was pushed",
        "git push -f|--force-with-lease|-d|--delete|--mirror|--prune, gh pr merge|close -d",
    ),
    (
        "destructive",
        "deletes data or stops what is running",
        """dropdb|dropuser|shutdown|reboot|halt|poweroff|kill|pkill|killall, crontab -r,
        docker|podman rm|rmi|kill|stop,
        docker|podman system|volume|image|container|network prune|rm,
        docker|podman compose down -v|--volumes|--rmi, docker-compose down -v|--volumes|--rmi,
        docker|podman compose up -V|--renew-anon-volumes, docker-compose up -V|--renew-anon-volumes,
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
        """npm|pnpm|yarn|bun install|i|ci|add|update|up|upgrade|dlx, npm audit fix,
        pip|pip3 install|download,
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

# These names mean nothing else, so they count wherever a program might run them.
UNMISTAKABLE = "rm shred sudo curl wget ssh scp git"

# Options whose value is a command.
RUNNING_OPTIONS = {
    "git": ("--exec", "--upload-pack", "--receive-pack", "--open-files-in-pager", "--extcmd"),
    "git rebase": ("-x",),
    "git grep": ("-O",),
    "git clone": ("-u", "-c", "--config"),
    "tar": ("--to-command", "--use-compress-program", "--checkpoint-action", "--rsh-command", "-I"),
    "rg": ("--pre", "--hostname-bin"),
    "sort": ("--compress-program",),
    "rsync": ("-e", "--rsh"),
    "zip": ("-TT", "--unzip-command"),
    "install": ("--strip-program",),
    "go": ("-exec", "-toolexec"),
    "make": ("--eval",),
    "cargo watch": ("-s", "--shell"),
    "nodemon": ("-x", "--exec"),
    "su": ("-c", "--command"),
    "script": ("-c", "--command"),
    "npx": ("-c", "--call"),
    "npm": ("-c", "--call", "--script-shell"),
}
