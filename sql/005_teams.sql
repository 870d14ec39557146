-- What a person or a harness is part of, for rules to look up; and when each device was last used.

-- See chips/core/ties.py. A person's asks are those in their spaces that mention them.
CREATE FUNCTION ties_of(subject text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    spaces text[] := ARRAY(
        SELECT id FROM records WHERE members @> ARRAY[subject] AND members IS NOT NULL ORDER BY id);
BEGIN
    RETURN json_build_object(
        'id', subject,
        'spaces', spaces,
        'asks', ARRAY(
            SELECT id FROM records
            WHERE state = 'pending'
              AND (parent_id = subject OR space_id = ANY (spaces) AND starts_with(subject, 'usr_')
                   AND strpos(body, subject) > 0)
            ORDER BY position),
        'runs', ARRAY(
            SELECT id FROM records
            WHERE kind = 'run' AND state IN ('running', 'waiting', 'paused') AND parent_id = subject
            ORDER BY position));
END $$;

-- Any write may change someone's ties, so their version is the head's.
CREATE OR REPLACE VIEW known AS
    SELECT kind, id, version, body FROM records
    UNION ALL
    SELECT 'entry', receipt, 1::bigint, body FROM events WHERE receipt IS NOT NULL
    UNION ALL
    SELECT 'secret', digest, 1::bigint,
           json_build_object('id', digest, 'subject_id', subject_id)::text FROM secrets
    UNION ALL
    SELECT 'ties', id, (SELECT seq FROM head WHERE only_row), ties_of(id COLLATE "default")
    FROM records
    WHERE kind IN ('person', 'harness');

-- Kept beside the log, and written about once a minute.
CREATE TABLE device_uses (
    device_id text COLLATE "C" PRIMARY KEY,
    used_at timestamptz NOT NULL
);
