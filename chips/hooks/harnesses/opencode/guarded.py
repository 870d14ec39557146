"""What policy guards for OpenCode: ends of paths in lower case, and variables."""

PATHS = (
    ".config/opencode",
    ".opencode/plugin",
    ".opencode/plugins",
    "etc/opencode",
    "library/application support/opencode",
)
VARIABLES = ("OPENCODE_PURE", "OPENCODE_CONFIG")
