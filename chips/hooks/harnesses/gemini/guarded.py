"""What policy guards for Gemini CLI: ends of paths in lower case, and variables."""

PATHS = (
    ".gemini/settings.json",
    ".gemini/trustedfolders.json",
    ".gemini/extensions",
    ".gemini/policies",
    "etc/gemini-cli",
    "library/application support/geminicli",
)
VARIABLES = ("GEMINI_CLI_HOME", "GEMINI_CLI_SYSTEM_SETTINGS_PATH")
