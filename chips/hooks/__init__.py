"""Harness adapters. Standard library only, because every tool call pays for each import."""
