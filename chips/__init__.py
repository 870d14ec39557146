"""Chips: agents ask, people decide."""
