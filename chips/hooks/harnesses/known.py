"""The harnesses that Chips knows, by name."""

from chips.hooks.harnesses.claude_code.dialect import ClaudeCode
from chips.hooks.harnesses.codex.dialect import Codex
from chips.hooks.harnesses.gemini.dialect import Gemini

HARNESSES = {each.name: each for each in (ClaudeCode(), Codex(), Gemini())}
