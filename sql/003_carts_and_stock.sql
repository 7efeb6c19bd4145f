-- The third schema. The conventions are those of 001_initial.sql and 002_whole_life.sql.

-- Every transaction of a version 2 daemon reads headcount_epochs. With that table gone first, one
-- that was left running decides nothing more.
DROP TABLE IF EXISTS headcount_epochs;

-- Each new holder of a queue's lease raises its epoch, which shuts out the holder before it.
CREATE TABLE IF NOT EXISTS headcount_queue_epochs (
    id     VARBINARY(64) NOT NULL,
    epoch  BIGINT NOT NULL,
    PRIMARY KEY (id)
) ENGINE = InnoDB;

ALTER TABLE headcount_events
    ADD COLUMN record_filter  BIGINT NOT NULL DEFAULT -1 COMMENT 'A Bloom filter of its ids in headcount_requests';

-- The bits are those of src/rules/parts/requests.c. With more records, all would be set anyway.
-- Nothing reads or writes records_made after this. The column stays, so that a version 2 daemon
-- that was left running meets only the missing table above, which it does not blame on a request.
UPDATE headcount_events e
SET record_filter = (SELECT COALESCE(BIT_OR(1 << CONV(SUBSTRING(SHA2(q.id, 256), 1, 2), 16, 10) MOD 62
                                          | 1 << CONV(SUBSTRING(SHA2(q.id, 256), 3, 2), 16, 10) MOD 62
                                          | 1 << CONV(SUBSTRING(SHA2(q.id, 256), 5, 2), 16, 10) MOD 62), 0)
                     FROM headcount_requests q WHERE q.event_id = e.id)
WHERE records_made <= 64;

-- A request that has steps is remembered here, once for all of its events. Two rows have the same
-- id only if they have no event in common.
CREATE TABLE IF NOT EXISTS headcount_carts (
    id             VARCHAR(255) NOT NULL,
    last_event_id  BIGINT NOT NULL COMMENT 'The highest id among its events',
    event_hashes   TEXT NOT NULL COMMENT 'Of their names, separated by commas',
    fingerprint    BIGINT NOT NULL,
    refused        BOOLEAN NOT NULL DEFAULT FALSE,
    outcome        MEDIUMTEXT COMMENT 'As in headcount_requests',
    registrations  INT NOT NULL DEFAULT 0 COMMENT 'How many of those that it made are left',
    forget_ms      BIGINT COMMENT 'NULL while any is left',
    PRIMARY KEY (id, last_event_id),
    KEY by_age (forget_ms)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- Whose a registration's data is, where it was there before or after they had the registration.
-- A row outlasts an erasure and its event, because it leads to notices in Redis. So it holds only
-- hashes, which are those of src/rules/parts/owners.c.
CREATE TABLE IF NOT EXISTS headcount_data_owners (
    event_id      BIGINT NOT NULL,
    user_hash     BIGINT NOT NULL,
    data_key      VARCHAR(33) NOT NULL COMMENT 'Also a user_key in headcount_mentions',
    registration  VARCHAR(255) NOT NULL,
    forget_ms     BIGINT COMMENT 'NULL until the user is erased or the event is deleted',
    PRIMARY KEY (event_id, user_hash, data_key),
    KEY by_user (user_hash),
    KEY by_age (forget_ms, event_id, user_hash)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- The data that version 2 has passed on belongs to its giver and to the registration's user.
INSERT IGNORE INTO headcount_data_owners (event_id, user_hash, data_key, registration)
SELECT r.event_id,
       CONV(LEFT(SHA2(IF(side.is_giver, r.data_user_key, r.user_key), 256), 15), 16, 10),
       CONCAT(' ', LEFT(SHA2(CONCAT(LENGTH(r.name), ':', r.name, r.data), 256), 32)), r.name
FROM headcount_mentions m
STRAIGHT_JOIN headcount_registrations r ON r.event_id = m.event_id AND r.name = m.name
STRAIGHT_JOIN (SELECT TRUE AS is_giver UNION ALL SELECT FALSE) side
WHERE m.forget_ms IS NULL AND r.data_user_key = m.user_key
  AND r.user_key IS NOT NULL AND r.data IS NOT NULL;

-- Earlier refusals that show data. One that shows what its registration still has is mentioned
-- under that data's key. One that shows no user is mentioned under each user that the registration
-- has had since. Only the start of each is read as JSON, as in 002_whole_life.sql.
INSERT IGNORE INTO headcount_mentions (event_id, user_key, name, forget_ms)
SELECT q.event_id,
       CONCAT(' ', LEFT(SHA2(CONCAT(LENGTH(r.name), ':', r.name, r.data), 256), 32)),
       q.id, q.forget_ms
FROM headcount_requests q
STRAIGHT_JOIN headcount_registrations r
  ON r.event_id = q.event_id AND r.name = JSON_UNQUOTE(JSON_EXTRACT(
         CONCAT(SUBSTRING_INDEX(q.outcome, ',"quantity":', 1), '}'), '$.registration'))
     /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */
WHERE q.refused AND LOCATE(',"quantity":', q.outcome) BETWEEN 1 AND LOCATE(',"data":', q.outcome)
  AND LOCATE(CONCAT(',"data":', r.data, ','), q.outcome);

-- The subquery is joined by seq, because a name is too long for the index that MariaDB makes for it.
INSERT IGNORE INTO headcount_mentions (event_id, user_key, name, forget_ms)
SELECT q.event_id, IF(side.is_former, m.user_key, r.user_key), q.id, q.forget_ms
FROM headcount_requests q
STRAIGHT_JOIN headcount_registrations r
  ON r.event_id = q.event_id AND r.name = JSON_UNQUOTE(JSON_EXTRACT(
         CONCAT(SUBSTRING_INDEX(q.outcome, ',"quantity":', 1), '}'), '$.registration'))
     /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */
LEFT JOIN (SELECT DISTINCT passed.event_id, passed.seq, former.user_key
           FROM headcount_mentions former
           STRAIGHT_JOIN headcount_registrations passed
             ON passed.event_id = former.event_id AND passed.name = former.name
           WHERE former.forget_ms IS NULL) m
  ON m.event_id = r.event_id AND m.seq = r.seq
STRAIGHT_JOIN (SELECT TRUE AS is_former UNION ALL SELECT FALSE) side
WHERE q.refused AND LOCATE(',"quantity":', q.outcome) BETWEEN 1 AND LOCATE(',"data":', q.outcome)
  AND LOCATE(',"user":', q.outcome) NOT BETWEEN 1 AND LOCATE(',"quantity":', q.outcome)
  AND IF(side.is_former, m.user_key, r.user_key) IS NOT NULL;

ALTER TABLE headcount_events
    ADD COLUMN redeemed  BIGINT NOT NULL DEFAULT 0 COMMENT 'Of the confirmed places',
    ADD COLUMN withheld  BIGINT NOT NULL DEFAULT 0 COMMENT 'What is available but not room';

UPDATE headcount_events e
JOIN (SELECT event_id, SUM(LEAST(redeemed, quantity)) AS places FROM headcount_registrations
      WHERE redeemed > 0 AND state = 'confirmed' GROUP BY event_id) r ON r.event_id = e.id
SET e.redeemed = r.places;

-- Only the rules know what reserves, price classes and a line leave as room. An event that has any
-- shows none, and is due, so that the first daemon to start works it out.
UPDATE headcount_events e
SET e.withheld = GREATEST(e.capacity - e.confirmed - e.held, 0), e.due_ms = 0
WHERE e.capacity > e.confirmed + e.held
  AND (e.waiting > 0 OR EXISTS (SELECT 1 FROM headcount_options o
                                WHERE o.event_id = e.id AND (o.reserved > 0 OR o.seat_count > 0)));

ALTER TABLE headcount_events
    ADD COLUMN archived           BIGINT NOT NULL DEFAULT 0 COMMENT 'The confirmed places whose registrations are gone',
    ADD COLUMN archived_redeemed  BIGINT NOT NULL DEFAULT 0;

ALTER TABLE headcount_options
    ADD COLUMN archived  BIGINT NOT NULL DEFAULT 0 COMMENT 'As in headcount_events';

ALTER TABLE headcount_operations
    ADD COLUMN done_to_key  VARCHAR(400) COMMENT 'In place of done_to, where a stage goes by a text',
    ADD COLUMN before_ms    BIGINT NOT NULL DEFAULT 0 COMMENT 'Of an archive',
    ADD COLUMN takes_sales  BOOLEAN NOT NULL DEFAULT FALSE;
