-- An order whose lines each take from three warehouses in turn. An item's warehouses are the event
-- p_first and the two after it.

-- One UPDATE finds the next warehouse with stock and takes from it, so an empty one costs no
-- statement. The last share is handed back, for the caller to insert with those of the other lines.
-- Its warehouse is NULL if all three together have too little.
CREATE PROCEDURE take_line(p_order BIGINT, p_first INT, p_line INT, INOUT lacking INT,
                           OUT warehouse INT)
taking: LOOP
    UPDATE events SET taken = taken + (@share := LEAST(lacking, capacity - taken))
                                    + 0 * (@warehouse := id)
        WHERE id BETWEEN p_first AND p_first + 2 AND taken < capacity ORDER BY id LIMIT 1;
    IF ROW_COUNT() = 0 THEN
        LEAVE taking;
    ELSEIF @share = lacking THEN
        SET warehouse = @warehouse;
        LEAVE taking;
    END IF;
    INSERT INTO order_lines VALUES (p_order, p_line, @warehouse, @share);
    SET lacking = lacking - @share;
END LOOP

CREATE PROCEDURE hold_split_order(
    p_name VARBINARY(255), p_request VARBINARY(255), p_user VARBINARY(255),
    p_first_1 INT, p_line_1 INT, p_quantity_1 INT, p_first_2 INT, p_line_2 INT, p_quantity_2 INT,
    p_first_3 INT, p_line_3 INT, p_quantity_3 INT, p_first_4 INT, p_line_4 INT, p_quantity_4 INT)
BEGIN
    DECLARE warehouse_1, warehouse_2, warehouse_3, warehouse_4 INT;
    INSERT INTO orders (name, request, user) VALUES (p_name, p_request, p_user);
    CALL take_line(LAST_INSERT_ID(), p_first_1, p_line_1, p_quantity_1, warehouse_1);
    CALL take_line(LAST_INSERT_ID(), p_first_2, p_line_2, p_quantity_2, warehouse_2);
    CALL take_line(LAST_INSERT_ID(), p_first_3, p_line_3, p_quantity_3, warehouse_3);
    CALL take_line(LAST_INSERT_ID(), p_first_4, p_line_4, p_quantity_4, warehouse_4);
    IF warehouse_1 + warehouse_2 + warehouse_3 + warehouse_4 IS NOT NULL THEN
        INSERT INTO order_lines VALUES (LAST_INSERT_ID(), p_line_1, warehouse_1, p_quantity_1),
                                       (LAST_INSERT_ID(), p_line_2, warehouse_2, p_quantity_2),
                                       (LAST_INSERT_ID(), p_line_3, warehouse_3, p_quantity_3),
                                       (LAST_INSERT_ID(), p_line_4, warehouse_4, p_quantity_4);
        COMMIT;
    ELSE
        ROLLBACK;
        SELECT 'full';
    END IF;
END
