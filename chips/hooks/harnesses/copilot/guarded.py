"""What policy guards for Copilot CLI: ends of paths in lower case, and variables."""

PATHS = (
    ".copilot/hooks",
    ".copilot/settings.json",
    ".copilot/config.json",
    ".github/hooks",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    "etc/github-copilot",
)
VARIABLES = ("COPILOT_HOME",)
