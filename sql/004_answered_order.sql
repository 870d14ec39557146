-- A closed ask's `due` is when it closed, and history is listed in that order.
CREATE INDEX asks_by_answer ON records (kind, due, position) WHERE state = 'resolved';
