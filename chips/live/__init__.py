"""The tail, its fan-out, waits and expiry. Trio only."""
