"""Words that are worked out when a record is served, and never stored."""
