-- One row per free place, claimed with SKIP LOCKED in one CALL. No row is contended.

-- An event's own places are its pool 0, and each option is a further pool.
CREATE TABLE places (
    event   INT NOT NULL,
    pool    INT NOT NULL,
    number  INT NOT NULL,
    PRIMARY KEY (event, pool, number)
)

-- With no lock on the event, a user's limit needs a row of its own to lock.
CREATE TABLE user_counts (
    user   VARBINARY(255) NOT NULL,
    event  INT NOT NULL,
    taken  INT NOT NULL,
    PRIMARY KEY (user, event)
)

-- Callers start at a random place. If all started at the first, each would step over the rows
-- that the others have locked, and over the deleted ones that are not yet purged.
CREATE PROCEDURE claim(p_event INT, p_pool INT, p_start INT, OUT place INT)
BEGIN
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET place = NULL;
    SELECT number INTO place FROM places WHERE event = p_event AND pool = p_pool
        AND number >= p_start ORDER BY number LIMIT 1 FOR UPDATE SKIP LOCKED;
    IF place IS NULL THEN
        SELECT number INTO place FROM places WHERE event = p_event AND pool = p_pool
            ORDER BY number LIMIT 1 FOR UPDATE SKIP LOCKED;
    END IF;
    DELETE FROM places WHERE event = p_event AND pool = p_pool AND number = place;
END

CREATE PROCEDURE register(p_event INT, p_request VARBINARY(255), p_user VARBINARY(255),
                          p_start INT)
BEGIN
    DECLARE place INT;
    CALL claim(p_event, 0, p_start, place);
    IF place IS NOT NULL THEN
        INSERT INTO registrations (event, registration, user) VALUES (p_event, p_request, p_user);
        COMMIT;
    ELSE
        ROLLBACK;
        SELECT 'full';
    END IF;
END

CREATE PROCEDURE register_limited(p_event INT, p_request VARBINARY(255), p_user VARBINARY(255),
                                  p_option_a INT, p_option_b INT, p_max_per_user INT, p_start INT)
BEGIN
    DECLARE place INT;
    DECLARE refusal VARBINARY(16) DEFAULT 'user_limit';
    INSERT INTO user_counts VALUES (p_user, p_event, 1)
        ON DUPLICATE KEY UPDATE taken = LEAST(taken + 1, p_max_per_user);
    IF ROW_COUNT() > 0 THEN
        SET refusal = 'full';
        CALL claim(p_event, 0, p_start, place);
    END IF;
    IF place IS NOT NULL THEN
        CALL claim(p_event, p_option_a, p_start, place);
    END IF;
    IF place IS NOT NULL THEN
        CALL claim(p_event, p_option_b, p_start, place);
    END IF;
    IF place IS NOT NULL THEN
        INSERT INTO registrations (event, registration, user, option_a, option_b)
            VALUES (p_event, p_request, p_user, p_option_a, p_option_b);
        COMMIT;
    ELSE
        ROLLBACK;
        SELECT refusal;
    END IF;
END
