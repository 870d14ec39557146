"""How things stand now. Each record is what replaying the log gives."""
