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

UPDATE headcount_mentions m
STRAIGHT_JOIN headcount_registrations r ON r.event_id = m.event_id AND r.name = m.name
SET r.transfers = -1
WHERE m.forget_ms IS NULL;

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
