-- A counter on the event's row, in one CALL. The insert comes first, so that the contended row is
-- locked for as short a time as can be.

CREATE PROCEDURE register(p_event INT, p_request VARBINARY(255), p_user VARBINARY(255))
BEGIN
    INSERT INTO registrations (event, registration, user) VALUES (p_event, p_request, p_user);
    UPDATE events SET taken = taken + 1 WHERE id = p_event AND taken < capacity;
    IF ROW_COUNT() = 1 THEN
        COMMIT;
    ELSE
        ROLLBACK;
        SELECT 'full';
    END IF;
END

-- The event's lock also guards the user's count, which includes the row just inserted.
CREATE PROCEDURE register_limited(p_event INT, p_request VARBINARY(255), p_user VARBINARY(255),
                                  p_option_a INT, p_option_b INT, p_max_per_user INT)
BEGIN
    DECLARE refusal VARBINARY(16) DEFAULT 'full';
    INSERT INTO registrations (event, registration, user, option_a, option_b)
        VALUES (p_event, p_request, p_user, p_option_a, p_option_b);
    UPDATE events SET taken = taken + 1 WHERE id = p_event AND taken < capacity;
    IF ROW_COUNT() = 1 THEN
        UPDATE options SET taken = taken + 1
            WHERE event = p_event AND id IN (p_option_a, p_option_b) AND taken < capacity;
        IF ROW_COUNT() = 2 THEN
            SELECT IF(COUNT(*) > p_max_per_user, 'user_limit', NULL) INTO refusal
                FROM registrations FORCE INDEX (by_user) WHERE user = p_user AND event = p_event;
        END IF;
    END IF;
    IF refusal IS NULL THEN
        COMMIT;
    ELSE
        ROLLBACK;
        SELECT refusal;
    END IF;
END
