-- Replaying the log, to check the records or to rebuild them. replay.py fills in the braces.

-- name: stored_events
-- Whole rows, in a page of about 4 MB at most.
SELECT {event_columns} FROM (
    SELECT *, sum(octet_length(body)) OVER (ORDER BY seq) - octet_length(body) AS before
    FROM events WHERE seq > $1 AND seq <= $2 ORDER BY seq LIMIT 1000
) AS page
WHERE before < 4000000 ORDER BY seq;

-- name: make_shelf
-- Compressing its rows would take longer than writing them.
CREATE TEMPORARY TABLE replayed (LIKE records, PRIMARY KEY (id, kind))
WITH (toast_tuple_target = 8160) ON COMMIT DROP;

-- name: shelve
INSERT INTO replayed SELECT * FROM unnest($1::records[])
ON CONFLICT (id, kind) DO UPDATE SET ({record_columns}) = ROW(excluded.*);

-- name: find
SELECT body FROM replayed WHERE kind = $1 AND id = $2;

-- name: first_difference
SELECT kind, id FROM (SELECT id, kind, ROW({compared_columns}) AS held FROM records
                      WHERE kind NOT IN {unprojected}) AS stored
FULL JOIN (SELECT id, kind, ROW({compared_columns}) AS held FROM replayed) AS given USING (id, kind)
WHERE stored.held IS DISTINCT FROM given.held LIMIT 1;

-- name: replace_records
INSERT INTO replayed SELECT * FROM records WHERE kind IN {unprojected} AND space_id IS NULL;
TRUNCATE records;
INSERT INTO records TABLE replayed;
DROP TABLE replayed;
ANALYZE records;

-- name: allow_rewriting
SET LOCAL chips.rewriting = on;

-- name: rewrite_events
UPDATE events SET ({event_columns}) = ROW(new.*) FROM unnest($1::events[]) AS new
WHERE events.seq = new.seq;

-- name: projected_by
SELECT version FROM projections;

-- name: set_projected_by
UPDATE projections SET version = $1;

-- name: exported
-- A page of about 4 MB at most.
SELECT seq, body, digest, hash FROM (
    SELECT seq, body, digest, hash,
           sum(octet_length(body)) OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING) AS through
    FROM events WHERE seq > $1 AND seq <= $2 ORDER BY seq LIMIT 1000
) AS page
WHERE through - octet_length(body) < 4000000 ORDER BY seq;
