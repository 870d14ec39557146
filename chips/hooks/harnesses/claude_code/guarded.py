"""What policy guards for Claude Code: ends of paths in lower case, and variables."""

PATHS = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/remote-settings.json",
    ".cursor/hooks.json",  # Cursor runs these hooks too, beside its own.
    "etc/claude-code",
    "library/application support/claudecode",
)
VARIABLES = (
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_CODE_SIMPLE",
    "CLAUDE_CODE_SAFE_MODE",
    "CLAUDE_CODE_SHELL_PREFIX",
)
