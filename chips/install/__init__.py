"""Putting Chips into a machine: harnesses' settings, `doctor`'s checks and the service."""
