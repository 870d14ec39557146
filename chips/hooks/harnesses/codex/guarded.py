"""What policy guards for Codex: ends of paths in lower case, and variables."""

PATHS = (
    ".codex/config.toml",
    ".codex/hooks.json",
    "etc/codex",
)
VARIABLES = ("CODEX_HOME",)
