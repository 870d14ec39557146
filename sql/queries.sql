-- Named queries. Where a filter may be NULL, the query is planned for its values each time.

-- name: append
-- Commits a draft only if the head and everything that the draft read are as it supposed.
-- Version 0 supposes that there is no such thing. Returns no row if it wrote nothing.
WITH moved AS (
    UPDATE head SET seq = $5, hash = $6, ts = $7
    WHERE only_row AND hash = $4 AND NOT EXISTS (
        SELECT FROM unnest($1::text[], $2::text[], $3::bigint[]) AS supposed (kind, id, version)
        WHERE supposed.version <> coalesce((
            SELECT version FROM known WHERE kind = supposed.kind AND id = supposed.id LIMIT 1), 0))
    RETURNING seq
), logged AS (
    INSERT INTO events SELECT new.* FROM moved, unnest($8::events[]) AS new
), projected AS (
    INSERT INTO records SELECT new.* FROM moved, unnest($9::records[]) AS new
    ON CONFLICT (id, kind) DO UPDATE SET
        version = excluded.version, state = excluded.state, due = excluded.due,
        for_people = excluded.for_people, members = excluded.members, search = excluded.search,
        brief = excluded.brief, body = excluded.body
), kept AS (
    INSERT INTO secrets SELECT new.* FROM moved, unnest($10::secrets[]) AS new
)
SELECT CASE WHEN NOT pg_try_advisory_xact_lock(4431, 1)  -- See `attend`.
            THEN pg_notify('chips_log', seq || ' ' || $11)::text END
FROM moved;

-- name: attend
-- Every appender holds this for its session. So one that can take it exclusively is alone, and has
-- nobody to notify; and a migration that can take it has no older Chips beneath it.
SELECT pg_advisory_lock_shared(4431, 1);

-- name: is_unattended
SELECT pg_try_advisory_xact_lock(4431, 1);

-- name: corrections
-- The head, and in the same snapshot whatever is not as supposed.
SELECT head.seq, head.hash, head.ts, wrong.kind, wrong.id, wrong.version, wrong.body
FROM head LEFT JOIN (
    SELECT supposed.kind, supposed.id, found.version, found.body
    FROM unnest($1::text[], $2::text[], $3::bigint[]) AS supposed (kind, id, version)
    LEFT JOIN LATERAL (
        SELECT version, body FROM known WHERE kind = supposed.kind AND id = supposed.id LIMIT 1
    ) AS found ON true
    WHERE coalesce(found.version, 0) <> supposed.version
) AS wrong ON true
WHERE only_row;

-- name: lock_head
BEGIN; SELECT FROM head WHERE only_row FOR UPDATE;

-- name: head
SELECT seq, hash, ts FROM head WHERE only_row;

-- name: tail
-- The event at the cursor, to check its hash, and about 4 MB at most of those after it.
SELECT seq, hash, CASE WHEN seq > $1 THEN body END AS body
FROM (
    SELECT seq, hash, body,
           sum(octet_length(body) * (seq > $1)::int) OVER (ORDER BY seq) - octet_length(body) AS before
    FROM events WHERE seq >= $1 ORDER BY seq LIMIT 500
) AS page
WHERE before < 4000000 ORDER BY seq;

-- name: deadlines
SELECT id, due, position FROM records WHERE state = 'pending';

-- name: spaces_of
SELECT id FROM records WHERE members @> ARRAY[$1::text] AND members IS NOT NULL;

-- name: events
-- What one reader may see between two seqs, oldest first, in a page of about 4 MB at most.
-- The last row has no body when the page is full.
SELECT seq, CASE WHEN before < 4000000 AND place <= $9 THEN shown END AS body
FROM (
    SELECT seq, shown, row_number() OVER (ORDER BY seq) AS place,
           sum(octet_length(shown)) OVER (ORDER BY seq) - octet_length(shown) AS before
    FROM (
        SELECT seq, CASE WHEN $8 THEN coalesce(brief, body) ELSE body END AS shown FROM events
        WHERE seq > $1 AND seq <= $2
          AND (space_id = ANY ($3::text[]) OR $4::text IS NOT NULL AND space_id IS NULL
               AND ($5 OR $4 = ANY (audience)))
          AND ($6::text IS NULL OR run_id = $6) AND ($7::text[] IS NULL OR type = ANY ($7))
        ORDER BY CASE WHEN $10 THEN seq END DESC, CASE WHEN NOT $10 THEN seq END
        LIMIT $9 + (NOT $10)::int
    ) AS chosen
) AS page ORDER BY seq;

-- name: spaces
SELECT body FROM records
WHERE members @> $1::text[] AND members IS NOT NULL ORDER BY position, id;

-- name: every
-- All the records of a kind that a workspace has few of.
SELECT body FROM records WHERE kind = $1 AND space_id IS NULL ORDER BY position, id;

-- name: spend
-- In the reader's spaces or by harnesses that they govern. The position is the day's ordinal.
SELECT body FROM records
WHERE kind = 'spend' AND space_id IS NOT NULL AND position BETWEEN $1 AND $2
  AND (space_id = ANY ($3::text[]) OR parent_id = ANY ($4::text[]))
ORDER BY position, id;

-- name: could_write
-- Fails where a write would: it spills 300 KB to the database's disk, and leaves nothing there.
SET LOCAL work_mem = '64kB';
SELECT count(*) FROM generate_series(1, 20000);
UPDATE head SET seq = seq WHERE false;
