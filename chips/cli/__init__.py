"""The `chips` command."""
