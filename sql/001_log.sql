-- The log, the records projected from it, and the digests of secrets.
--
-- Bodies are ASCII JSON in `text`: `jsonb` refuses NULs and lone surrogates, and reorders keys.
-- Every other column is derived from a body, to find it by or to constrain it.

-- The end of the log. Writers move it in the statement that appends, so `seq` is gapless and in
-- commit order, which no sequence is.
CREATE TABLE head (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    seq bigint NOT NULL CHECK (seq >= 0),
    hash text NOT NULL,
    ts timestamptz NOT NULL
);
INSERT INTO head (seq, hash, ts) VALUES (0, repeat('0', 64), 'epoch');

CREATE TABLE events (
    seq bigint PRIMARY KEY CHECK (seq > 0),
    type text COLLATE "C" NOT NULL,
    space_id text COLLATE "C",
    run_id text COLLATE "C",
    audience text[],                  -- who besides admins reads an event that has no space
    receipt text COLLATE "C",         -- a digest of the sender and its idempotency key
    milestone text COLLATE "C",       -- set where a thing may happen to an id only once
    digest text NOT NULL,             -- SHA-256 of the body
    hash text NOT NULL,               -- SHA-256 of the hash before, seq and the digest
    brief text,                       -- a short form of a large body
    body text NOT NULL,
    CONSTRAINT someone_reads_it CHECK ((space_id IS NULL) <> (audience IS NULL))
);
CREATE UNIQUE INDEX a_key_is_used_once ON events (receipt) WHERE receipt IS NOT NULL;
CREATE UNIQUE INDEX one_start_one_ask_one_answer ON events (milestone) WHERE milestone IS NOT NULL;
CREATE INDEX events_by_space ON events (space_id, seq);
CREATE INDEX events_by_run ON events (run_id, seq) WHERE run_id IS NOT NULL;

CREATE FUNCTION refuse_to_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'The log is append-only.';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_to_rewrite();

-- One row for each run, approval, space, person and so on: see chips/core/records.py.
CREATE TABLE records (
    id text COLLATE "C",
    kind text COLLATE "C",
    version bigint NOT NULL,          -- the head's seq when this was written
    position bigint NOT NULL,         -- its place in a list: the seq that began a run or an ask
    space_id text COLLATE "C",
    run_id text COLLATE "C",
    parent_id text COLLATE "C",       -- the harness or the person that it belongs to
    state text COLLATE "C",
    due timestamptz,                  -- when a pending ask expires
    for_people boolean,               -- an ask that policy did not decide on the spot
    members text[],
    search text,
    brief text,
    body text NOT NULL,
    PRIMARY KEY (id, kind),
    CONSTRAINT a_pending_ask_has_a_deadline CHECK ((state IS NOT DISTINCT FROM 'pending') = (due IS NOT NULL))
);
-- Each of these is partial, so that only the primary key can find a record by its id and kind. On a
-- new database the planner cannot tell them apart, and the appender keeps its plans.
CREATE INDEX records_of_workspace ON records (kind) WHERE space_id IS NULL;
CREATE INDEX records_by_kind ON records (kind, position) WHERE space_id IS NOT NULL;
CREATE INDEX records_by_space ON records (space_id, kind, position) WHERE space_id IS NOT NULL;
CREATE INDEX records_by_run ON records (run_id, position) WHERE run_id IS NOT NULL;
CREATE INDEX records_for_people ON records (kind, position) WHERE for_people;
CREATE INDEX records_open ON records (kind, position)
    WHERE state IN ('pending', 'running', 'waiting', 'paused');
CREATE INDEX spaces_by_member ON records USING gin (members) WITH (fastupdate = off)
    WHERE members IS NOT NULL;

-- Tokens and pairing codes, as digests. They are the one thing that the log does not hold.
CREATE TABLE secrets (
    digest text COLLATE "C" PRIMARY KEY,
    subject_id text NOT NULL
);

-- All that a rule can look up. A receipt or a secret never changes, so its version is always 1.
CREATE VIEW known AS
    SELECT kind, id, version, body FROM records
    UNION ALL
    SELECT 'entry', receipt, 1::bigint, body FROM events WHERE receipt IS NOT NULL
    UNION ALL
    SELECT 'secret', digest, 1::bigint,
           json_build_object('id', digest, 'subject_id', subject_id)::text FROM secrets;
