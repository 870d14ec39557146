"""PostgreSQL: the log, its projections and the private cluster."""
