"""Policy as a TOML file: its shape, reading and writing it, and testing its examples."""
