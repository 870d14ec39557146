"""Reads a shell command into steps: `parser` finds its shape, and `walk` follows what it runs."""
