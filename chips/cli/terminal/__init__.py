"""Drawing cards, tables and the live inbox."""
