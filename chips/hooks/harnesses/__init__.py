"""All that is particular to each harness."""
