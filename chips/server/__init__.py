"""Running Chips: a node, its workers and sockets, and the private PostgreSQL."""
