-- The fourth schema. The conventions are those of 001_initial.sql and 002_whole_life.sql.

-- Every transaction of a version 3 daemon reads this table. With it gone first, a daemon that was
-- left running decides nothing more.
DROP TABLE IF EXISTS headcount_queue_epochs;

-- Each new holder of a queue's lease raises its epoch, which shuts out the holder before it. A
-- later migration shuts out a running daemon by raising schema_version in its first statement.
CREATE TABLE IF NOT EXISTS headcount_marks (
    id              VARBINARY(64) NOT NULL,
    epoch           BIGINT NOT NULL,
    schema_version  INT NOT NULL,
    PRIMARY KEY (id)
) ENGINE = InnoDB;

-- How far a queue has got within an epoch. Transactions that are open at once write different rows.
-- The name sorts before all others, so a dump that is loaded under a running daemon replaces this
-- table first, and the daemon halts before it can read a mix of old and new rows.
CREATE TABLE IF NOT EXISTS headcount_bookmarks (
    queue_id  VARBINARY(64) NOT NULL,
    epoch     BIGINT NOT NULL,
    slot      INT NOT NULL,
    serial    BIGINT NOT NULL COMMENT 'Of the last transaction that committed in this slot',
    PRIMARY KEY (queue_id, epoch, slot)
) ENGINE = InnoDB;

ALTER TABLE headcount_events DROP COLUMN records_made;

-- Transfers and tickets. A grant leaves all of these NULL.
ALTER TABLE headcount_registrations
    ADD COLUMN transfers    INT COMMENT 'How often it was passed on; -1 if only an earlier release did that',
    ADD COLUMN ticket_salt  BIGINT COMMENT 'NULL for its first ticket, and random for each later one',
    ADD COLUMN was_sold     BOOLEAN COMMENT 'It was confirmed when it was cancelled',
    ADD COLUMN was_erased   BOOLEAN COMMENT 'An erasure took its user';

ALTER TABLE headcount_events
    ADD COLUMN ticket_key_1  BIGINT COMMENT 'Half of the secret that its tickets are made with',
    ADD COLUMN ticket_key_2  BIGINT;

-- Refusals lose their user and their data. Neither is read as JSON, since a data may be nested
-- deeper than the server allows. A key inside a data has that object's closing brace after it.
UPDATE headcount_requests
SET outcome = CONCAT(SUBSTRING_INDEX(outcome, ',"data":', 1), REGEXP_SUBSTR(
        outcome, ',"(expires_at|priority|redeemed|available)":[^}]*[}]$|[}]$'))
WHERE refused AND LOCATE(',"quantity":', outcome) BETWEEN 1 AND LOCATE(',"data":', outcome);

UPDATE headcount_requests
SET outcome = CONCAT(SUBSTRING_INDEX(outcome, ',"user":', 1),
                     SUBSTRING(outcome, LOCATE(',"quantity":', outcome)))
WHERE refused AND LOCATE(',"user":', outcome) BETWEEN 1 AND LOCATE(',"quantity":', outcome);

-- Who has passed a registration on.
CREATE TABLE IF NOT EXISTS headcount_former_users (
    event_id      BIGINT NOT NULL,
    user_key      VARCHAR(400) NOT NULL,
    registration  VARCHAR(255) NOT NULL,
    gave_data     BOOLEAN NOT NULL DEFAULT FALSE COMMENT 'An earlier release left their data on it',
    PRIMARY KEY (event_id, user_key, registration)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- The registrations whose notices may show a user's data without their name. A row outlasts an
-- erasure and its event, because it leads to notices in Redis. So it holds only a hash of the user.
CREATE TABLE IF NOT EXISTS headcount_notice_owners (
    event_id      BIGINT NOT NULL,
    user_hash     BIGINT NOT NULL,
    registration  VARCHAR(255) NOT NULL,
    is_shared     BOOLEAN NOT NULL COMMENT 'An earlier release showed their data under another name',
    forget_ms     BIGINT COMMENT 'NULL until the database has no copy of the data left',
    PRIMARY KEY (event_id, user_hash, registration),
    KEY by_user (user_hash),
    KEY by_age (forget_ms, event_id, user_hash)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- Those two replace these two. A run that was cut short may have dropped them already, and then the
-- statements below find them empty.
CREATE TABLE IF NOT EXISTS headcount_mentions (
    event_id BIGINT PRIMARY KEY, user_key VARBINARY(1), name VARBINARY(1), forget_ms BIGINT
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS headcount_data_owners (
    event_id BIGINT PRIMARY KEY, user_hash BIGINT, data_key VARBINARY(1), registration VARBINARY(1),
    forget_ms BIGINT
) ENGINE = InnoDB;

INSERT IGNORE INTO headcount_former_users (event_id, user_key, registration)
SELECT event_id, user_key, name FROM headcount_mentions WHERE forget_ms IS NULL;

UPDATE headcount_former_users f
STRAIGHT_JOIN headcount_registrations r ON r.event_id = f.event_id AND r.name = f.registration
SET r.transfers = -1;

-- An owner who has been erased was not the user that the registration has now.
UPDATE headcount_data_owners o
STRAIGHT_JOIN headcount_registrations r ON r.event_id = o.event_id AND r.name = o.registration
SET r.transfers = -1
WHERE o.forget_ms IS NOT NULL AND r.user_key IS NOT NULL;

-- An erasure that is under way may have removed the mention, but not yet the data. It goes back to
-- its stage for former users.
INSERT IGNORE INTO headcount_former_users (event_id, user_key, registration)
SELECT p.event_id, p.user_key, o.registration
FROM headcount_operations p
STRAIGHT_JOIN headcount_data_owners o
  ON o.event_id = p.event_id AND o.user_hash = CAST(CONV(LEFT(SHA2(p.user_key, 256), 15), 16, 10) AS SIGNED)
WHERE p.op = 'erase' AND o.forget_ms IS NULL;

UPDATE headcount_operations SET stage = 3 WHERE op = 'erase' AND stage > 3;

-- The hashes are those of 003_carts_and_stock.sql.
UPDATE headcount_former_users f
STRAIGHT_JOIN headcount_registrations r ON r.event_id = f.event_id AND r.name = f.registration
LEFT JOIN headcount_data_owners o
  ON o.event_id = f.event_id AND o.user_hash = CAST(CONV(LEFT(SHA2(f.user_key, 256), 15), 16, 10) AS SIGNED)
 AND o.data_key = CONCAT(' ', LEFT(SHA2(CONCAT(LENGTH(r.name), ':', r.name, r.data), 256), 32))
SET f.gave_data = TRUE
WHERE r.data_user_key = f.user_key OR o.event_id IS NOT NULL AND o.forget_ms IS NULL;

UPDATE headcount_former_users f
STRAIGHT_JOIN headcount_registrations r ON r.event_id = f.event_id AND r.name = f.registration
SET r.data_user_key = f.user_key
WHERE f.gave_data AND r.data_user_key IS NULL;

INSERT IGNORE INTO headcount_notice_owners (event_id, user_hash, registration, is_shared, forget_ms)
SELECT o.event_id, o.user_hash, o.registration, r.user_key IS NULL OR r.transfers IS NOT NULL, o.forget_ms
FROM headcount_data_owners o
LEFT JOIN headcount_registrations r ON r.event_id = o.event_id AND r.name = o.registration
ORDER BY o.forget_ms IS NOT NULL, o.forget_ms DESC;

DROP TABLE IF EXISTS headcount_mentions;

DROP TABLE IF EXISTS headcount_data_owners;

-- A request that names a registration, or changed something, has no forget_ms. It stays until an
-- archive has removed that registration, or has passed its time.
ALTER TABLE headcount_events
    ADD COLUMN archived_before_ms  BIGINT NOT NULL DEFAULT 0 COMMENT 'The latest before of any archive';

ALTER TABLE headcount_requests
    ADD COLUMN decided_ms        BIGINT,
    ADD COLUMN registration_seq  BIGINT COMMENT 'Of the registration that it names';

ALTER TABLE headcount_carts
    ADD COLUMN decided_ms       BIGINT,
    ADD COLUMN keeper_event_id  BIGINT COMMENT 'The event whose archive asks whether it is still needed',
    ADD COLUMN kept_for         TEXT COMMENT 'JSON pairs of an event id and a registration seq, or 0 for a change';

-- Together with the new columns, this would copy the table.
ALTER TABLE headcount_carts DROP KEY by_age, ADD KEY by_age (forget_ms, keeper_event_id);

-- Earlier records do not say what they name, so they stay until an archive passes their time. A
-- join makes its assignments in no certain order, so each table takes two statements.
UPDATE headcount_requests q STRAIGHT_JOIN headcount_events e ON e.id = q.event_id
SET q.decided_ms = q.forget_ms - 604800000
WHERE q.forget_ms IS NOT NULL AND (NOT q.refused OR LOCATE(',"registration":', q.outcome));

UPDATE headcount_requests SET forget_ms = NULL WHERE decided_ms IS NOT NULL;

UPDATE headcount_carts c STRAIGHT_JOIN headcount_events e ON e.id = c.last_event_id
SET c.decided_ms = c.forget_ms - 604800000, c.keeper_event_id = e.id, c.kept_for = CONCAT('[[', e.id, ',0]]')
WHERE c.forget_ms IS NOT NULL AND (NOT c.refused OR LOCATE(',"registration":', c.outcome));

UPDATE headcount_carts SET forget_ms = NULL WHERE keeper_event_id IS NOT NULL;

ALTER TABLE headcount_events
    ADD COLUMN min_options    INT NOT NULL DEFAULT 0,
    ADD COLUMN incoming       BIGINT NOT NULL DEFAULT 0 COMMENT 'Of the capacity: not on the shelf yet',
    ADD COLUMN goods_missing  BOOLEAN NOT NULL DEFAULT FALSE COMMENT 'A restock has lowered the capacity since it was set',
    ADD COLUMN lottery_stage  INT NOT NULL DEFAULT 0 COMMENT 'The number of its stage in headcount_lotteries, or 0';

ALTER TABLE headcount_options
    ADD COLUMN goods_missing  BOOLEAN NOT NULL DEFAULT FALSE COMMENT 'As in headcount_events';

UPDATE headcount_events e JOIN headcount_lotteries l ON l.event_id = e.id
SET e.lottery_stage = l.stage + 0;

ALTER TABLE headcount_lotteries DROP COLUMN hash_state;

-- An order's lines are registrations. Its row holds no user and no data.
CREATE TABLE IF NOT EXISTS headcount_orders (
    name           VARCHAR(255) NOT NULL,
    version        BIGINT NOT NULL DEFAULT 0 COMMENT '0 if there is no order, and the row only keeps refused ids',
    state          TINYINT NOT NULL DEFAULT 0 COMMENT 'The number of a state in headcount_registrations',
    expires_ms     BIGINT NOT NULL DEFAULT 0,
    hold_seconds   INT NOT NULL DEFAULT 0,
    parts          MEDIUMTEXT NOT NULL DEFAULT ('') COMMENT 'See src/engine/rules/orders/order_lines.h',
    registrations  INT NOT NULL DEFAULT 0 COMMENT 'How many of those that it made are left',
    sold_parts     INT NOT NULL DEFAULT 0 COMMENT 'How many were confirmed, and not cancelled since',
    restarts       INT NOT NULL DEFAULT 0 COMMENT 'How many edits have found it emptied or erased',
    kept_until_ms  BIGINT NOT NULL DEFAULT 0 COMMENT 'A week after its last request',
    forget_ms      BIGINT COMMENT 'The same, but NULL while any registration is left',
    PRIMARY KEY (name),
    KEY by_age (forget_ms)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

-- The ids of an order's requests. They are deleted when the order's time is up.
CREATE TABLE IF NOT EXISTS headcount_order_requests (
    order_name   VARCHAR(255) NOT NULL,
    id           VARCHAR(255) NOT NULL,
    fingerprint  BIGINT NOT NULL,
    refused      BOOLEAN NOT NULL DEFAULT FALSE,
    outcome      MEDIUMTEXT COMMENT 'As in headcount_requests',
    PRIMARY KEY (order_name, id)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4
  /*M! COLLATE = utf8mb4_nopad_bin */ /*!80017 COLLATE = utf8mb4_0900_bin */;

ALTER TABLE headcount_registrations
    ADD COLUMN order_name  VARCHAR(255) COMMENT 'NULL unless it is a part of an order',
    ADD COLUMN order_line  VARCHAR(255);

ALTER TABLE headcount_events DROP COLUMN record_filter;
