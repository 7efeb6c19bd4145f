-- An order of four lines is held by one CALL, and confirmed by another. Only the order's row has
-- the user, the version and the end of the hold, so a confirm changes that one row.

CREATE TABLE orders (
    id          BIGINT AUTO_INCREMENT PRIMARY KEY,
    name        VARBINARY(255) NOT NULL,
    request     VARBINARY(255) NOT NULL COMMENT 'Of the last edit, to tell a repeat of it',
    user        VARBINARY(255) NOT NULL,
    version     INT NOT NULL DEFAULT 1,
    held_until  TIMESTAMP(3) NULL DEFAULT (NOW(3) + INTERVAL 600 SECOND),
    payment     VARBINARY(255) COMMENT 'The request that confirmed it',
    UNIQUE KEY by_name (name),
    KEY by_user (user),
    KEY by_end (held_until)
)

CREATE TABLE order_lines (
    order_id  BIGINT NOT NULL,
    line      INT NOT NULL,
    event     INT NOT NULL,
    quantity  INT NOT NULL DEFAULT 1,
    PRIMARY KEY (order_id, line, event),
    KEY by_event (event)
)

-- As for a cart, the inserts come first, and one UPDATE locks the items in order.
CREATE PROCEDURE hold_order(p_name VARBINARY(255), p_request VARBINARY(255), p_user VARBINARY(255),
                            p_1 INT, p_2 INT, p_3 INT, p_4 INT)
BEGIN
    INSERT INTO orders (name, request, user) VALUES (p_name, p_request, p_user);
    INSERT INTO order_lines (order_id, line, event) VALUES
        (LAST_INSERT_ID(), 1, p_1), (LAST_INSERT_ID(), 2, p_2),
        (LAST_INSERT_ID(), 3, p_3), (LAST_INSERT_ID(), 4, p_4);
    UPDATE events SET taken = taken + 1 WHERE id IN (p_1, p_2, p_3, p_4) AND taken < capacity;
    IF ROW_COUNT() = 4 THEN
        COMMIT;
    ELSE
        ROLLBACK;
        SELECT 'full';
    END IF;
END

-- The counters already include the holds, so this locks no item.
CREATE PROCEDURE confirm_order(p_name VARBINARY(255), p_version INT, p_payment VARBINARY(255))
BEGIN
    UPDATE orders FORCE INDEX (by_name) SET held_until = NULL, payment = p_payment
        WHERE name = p_name AND version = p_version AND held_until > NOW(3);
    IF ROW_COUNT() = 1 THEN
        COMMIT;
    ELSE
        ROLLBACK;
        SELECT 'wrong_state';
    END IF;
END
