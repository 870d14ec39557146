"""One frozen class for each event type."""
