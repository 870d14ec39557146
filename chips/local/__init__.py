"""What this machine keeps under CHIPS_HOME."""
