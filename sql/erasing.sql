-- Erasing text from the log. All of it is one transaction, beside which nodes go on writing.

-- name: begin
-- One erasure at a time. `touched` will list the records that it changes.
BEGIN;
SELECT pg_advisory_xact_lock(4431, 3);
SET LOCAL chips.rewriting = on;
CREATE TEMPORARY TABLE touched (id text COLLATE "C", kind text COLLATE "C") ON COMMIT DROP;
CREATE TEMPORARY TABLE unsettled (LIKE touched) ON COMMIT DROP;

-- name: open_asks
SELECT id FROM records WHERE state = 'pending';

-- name: note_touched
-- Those that a node has changed since the replay passed them are among these, which does no harm.
INSERT INTO touched SELECT id, kind FROM replayed AS given JOIN records AS stored USING (id, kind)
WHERE given.body <> stored.body;
CREATE INDEX ON replayed (version);
CREATE INDEX ON replayed (kind) WHERE space_id IS NULL;
ANALYZE touched, replayed;

-- name: policies
-- The changed records that could hold a rule in force, and that hold the text $1.
SELECT body FROM (
    SELECT replayed.* FROM unsettled JOIN replayed USING (id, kind)
    UNION ALL SELECT * FROM replayed WHERE version > $2
) AS changed
WHERE state IS NULL AND strpos(body, $1) > 0;

-- name: store_settled
-- No node is about to write these, so they need not wait for the head's lock, nor keep it long.
-- It takes a batch off `touched`, and stores those that are settled. The rest go to `unsettled`.
WITH batch AS (
    DELETE FROM touched WHERE ctid = ANY (ARRAY(SELECT ctid FROM touched LIMIT 2000)) RETURNING *
), stored AS (
    UPDATE records SET version = $1, search = given.search, brief = given.brief, body = given.body
    FROM batch JOIN replayed AS given USING (id, kind)
    WHERE (records.id, records.kind) = (given.id, given.kind) AND records.version < $2
      AND records.state IN ('resolved', 'done', 'failed', 'cancelled')
    RETURNING records.id, records.kind
), kept AS (
    INSERT INTO unsettled TABLE batch EXCEPT TABLE stored
)
SELECT FROM batch LIMIT 1;

-- name: hurry
-- A node that stalls while it holds the head's lock must not stop the others.
ANALYZE unsettled;
SET LOCAL idle_in_transaction_session_timeout = '10s';

-- name: lock_head
SELECT seq, hash, ts FROM head WHERE only_row FOR UPDATE;

-- name: store_the_rest
-- A new version is what makes every node read a record again.
UPDATE records SET version = $1, search = given.search, brief = given.brief, body = given.body
FROM (
    SELECT replayed.* FROM unsettled JOIN replayed USING (id, kind) WHERE version <= $2
    UNION ALL SELECT * FROM replayed WHERE version > $2
) AS given
WHERE (records.id, records.kind) = (given.id, given.kind) AND records.body <> given.body;

-- name: store_renamed
-- A record that is known by a digest of erased text has a new id.
DELETE FROM records WHERE space_id IS NULL AND kind NOT IN {unprojected}
    AND NOT EXISTS (SELECT FROM replayed WHERE (id, kind) = (records.id, records.kind));
INSERT INTO records SELECT * FROM replayed WHERE space_id IS NULL ON CONFLICT DO NOTHING;

-- name: append
WITH logged AS (INSERT INTO events SELECT * FROM unnest($1::events[]) RETURNING seq, hash)
UPDATE head SET seq = logged.seq, hash = logged.hash FROM logged
RETURNING pg_notify('chips_log', head.seq || ' ')::text;

-- name: resample
-- The planner keeps samples of each column's values.
ANALYZE events, records;
