"""Speaking to Chips over HTTP. Standard library only."""
