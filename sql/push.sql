-- Named queries for notifications. They only read the log and the records, so no append waits.

-- name: collect
-- Makes a notice of each ask that opened or changed and each run's end and each unapproved call since the
-- last call, for every route in its space. The mark moves in the same statement, and only from where this
-- snapshot saw it, so of several nodes one collects. Returns whether there are any routes.
WITH mark AS (
    SELECT collected, greatest(collected, min(since)) AS seq
    FROM push_state, push_routes GROUP BY collected
), news AS (
    SELECT id, kind, version, space_id FROM records
    WHERE EXISTS (SELECT FROM mark) AND state = 'pending' AND version > (SELECT seq FROM mark)
    UNION ALL
    SELECT run_id, CASE WHEN type = 'step.unapproved' THEN 'unapproved' ELSE 'run' END, max(seq),
           space_id
    FROM events
    WHERE seq > (SELECT seq FROM mark) AND seq <= (SELECT seq FROM head) AND run_id IS NOT NULL
      AND type IN ('run.completed', 'run.failed', 'step.unapproved')
    GROUP BY 1, 2, 4
), reminded AS (
    SELECT substring(body FROM '"approval_id":"(\w+)"') AS id FROM events
    WHERE seq > (SELECT seq FROM mark) AND seq <= (SELECT seq FROM head) AND type = 'approval.reminded'
), moved AS (
    -- With no news, the write is worth its cost only to keep the next search short.
    UPDATE push_state SET collected = (SELECT seq FROM head)
    WHERE collected = (SELECT collected FROM mark)
      AND (EXISTS (SELECT FROM news) OR (SELECT head.seq - mark.seq > 500 FROM head, mark))
    RETURNING collected
), noticed AS (
    INSERT INTO push_notices (route_id, subject_id, kind, version)
    SELECT route.id, news.id, news.kind, news.version
    FROM moved, news
    JOIN records AS space ON space.id = news.space_id AND space.kind = 'space'
    JOIN push_routes AS route ON route.person_id = ANY (space.members) AND route.since < news.version
    FOR KEY SHARE OF route
    ON CONFLICT (route_id, subject_id, kind) DO UPDATE SET version = excluded.version, due = true,
        told = push_notices.told AND excluded.subject_id NOT IN (SELECT id FROM reminded)
), answered AS (
    UPDATE push_notices AS notice SET due = true FROM push_routes AS route, records AS ask
    WHERE notice.alone AND NOT notice.due AND route.id = route_id AND route.kind = 'ntfy'
      AND ask.id = subject_id AND ask.kind = notice.kind AND ask.state = 'resolved'
)
SELECT EXISTS (SELECT FROM mark);

-- name: claim
-- Leases, until $2, the routes that have something due at $1. No route is ever told to wait beyond
-- $3, so a later time is from a clock that has since been set back.
UPDATE push_routes SET leased_until = $2
WHERE id IN (
    SELECT id FROM push_routes AS route
    WHERE NOT gone AND (not_before <= $1 OR not_before > $3)
      AND coalesce(leased_until <= $1 OR leased_until > $3, true)
      AND EXISTS (SELECT FROM push_notices WHERE route_id = route.id AND due)
    FOR NO KEY UPDATE SKIP LOCKED)
RETURNING id;

-- name: routes
-- With the person and the device as they stand now.
SELECT route.*, person.body AS person, device.body AS device, settings.body AS settings
FROM push_routes AS route
JOIN records AS person ON person.id = route.person_id AND person.kind = 'person'
JOIN records AS device ON device.id = route.device_id AND device.kind = 'device'
LEFT JOIN records AS settings ON settings.id = route.person_id AND settings.kind = 'push_settings'
WHERE $1::text IS NULL OR route.id = $1
ORDER BY route.since, route.id;

-- name: due
-- A route's newest notices, with their subjects as they stand now. A large subject comes abridged,
-- which cuts its list of approvers, so that is read from the start of the whole.
SELECT notice.subject_id, notice.kind, notice.version, notice.told, notice.alone,
       (SELECT coalesce(brief, body) FROM events
        WHERE seq = notice.version AND subject.kind = 'run') AS event,
       coalesce(subject.brief, subject.body) AS subject,
       $2 = ANY (space.members) AS is_member,
       coalesce(strpos(substring(substr(subject.body, 1, 100000) FROM '"approvers":\[[^]]*'), $2) > 0,
                false) AS is_approver
FROM (
    SELECT * FROM push_notices WHERE route_id = $1 AND due ORDER BY version DESC LIMIT $3
) AS notice
JOIN records AS subject ON subject.id = notice.subject_id
    AND subject.kind = CASE WHEN notice.kind = 'unapproved' THEN 'run' ELSE notice.kind END
JOIN records AS space ON space.id = subject.space_id AND space.kind = 'space'
ORDER BY notice.version, subject.position;

-- name: settle
-- Marks notices as told, or drops them. One whose subject has changed meanwhile stays due.
WITH seen AS (
    SELECT * FROM unnest($2::text[], $3::text[], $4::bigint[], $5::boolean[], $6::boolean[])
        AS seen (id, kind, version, told, alone)
), dropped AS (
    DELETE FROM push_notices AS notice USING seen
    WHERE route_id = $1 AND subject_id = seen.id AND notice.kind = seen.kind
      AND NOT seen.told AND notice.version = seen.version
)
UPDATE push_notices AS notice SET told = true, alone = seen.alone, due = notice.version <> seen.version
FROM seen
WHERE route_id = $1 AND subject_id = seen.id AND notice.kind = seen.kind AND seen.told;

-- name: record
-- How a delivery went, unless the route has been given another address since.
UPDATE push_routes SET last_delivery = $3, gone = $4, failures = $5, busy_until = $6, not_before = $7
WHERE id = $1 AND url = $2;

-- name: release
UPDATE push_routes SET leased_until = NULL WHERE id = $1 AND leased_until = $2;

-- name: subscribe
-- A browser that pairs again keeps its endpoint, which then belongs to the new device alone.
WITH taken_over AS (
    DELETE FROM push_routes WHERE kind = 'webpush' AND url = $5 AND device_id <> $3
)
INSERT INTO push_routes AS old (id, kind, person_id, device_id, label, url, p256dh, auth, since)
SELECT $1, 'webpush', $2, $3, $4, $5, $6, $7, seq FROM head
ON CONFLICT (device_id) WHERE kind = 'webpush' DO UPDATE SET
    url = $5, p256dh = $6, auth = $7, gone = false,
    failures = CASE WHEN old.url = $5 THEN old.failures ELSE 0 END,
    not_before = CASE WHEN old.url = $5 THEN old.not_before ELSE 'epoch' END,
    last_delivery = CASE WHEN old.url = $5 THEN old.last_delivery END
RETURNING id;

-- name: add
-- Adding an address again changes its token and label. Returns no row if the person has $8 others.
INSERT INTO push_routes (id, kind, person_id, device_id, label, url, token, since)
SELECT $1, $2, $3, $4, $5, $6, $7, seq FROM head
WHERE $8 > (SELECT count(*) FROM push_routes WHERE person_id = $3 AND kind <> 'webpush' AND url <> $6)
ON CONFLICT (person_id, kind, md5(url)) WHERE kind <> 'webpush' DO UPDATE SET
    device_id = $4, label = $5, token = $7, failures = 0, not_before = 'epoch'
RETURNING id;

-- name: remove
DELETE FROM push_routes WHERE id = ANY ($1::text[]);

-- name: sweep
-- Notices of no more use, and receipts, given the time a day ago.
WITH forgotten AS (DELETE FROM push_receipts WHERE at < $1)
DELETE FROM push_notices AS notice
WHERE CASE WHEN kind IN ('run', 'unapproved')
    THEN NOT due OR route_id IN (SELECT id FROM push_routes WHERE gone)
    ELSE NOT (alone AND route_id IN (SELECT id FROM push_routes WHERE kind = 'ntfy')) AND NOT EXISTS (
        SELECT FROM records WHERE id = notice.subject_id AND kind = notice.kind AND state = 'pending')
END;

-- name: vapid_key
-- The key that every node uses: $1, if there was none.
UPDATE push_state SET vapid_key = coalesce(vapid_key, $1) RETURNING vapid_key;

-- name: first_answer
SELECT answer FROM push_receipts WHERE receipt = $1;

-- name: keep_answer
INSERT INTO push_receipts VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;
