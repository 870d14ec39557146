"""Keeps secrets out of the log: finds them, puts masks in their place, and takes masks off."""
