#include "desk.h"
#include "worker/seen_ids.h"

#include <stdio.h>

static int count_seen(SeenIds *seen, int first, int count)
{
    int seen_count = 0;
    for (int number = first; number < first + count; number++) {
        char id[16];
        snprintf(id, sizeof id, "id-%d", number);
        seen_count += seen_ids_add(seen, id);
    }
    return seen_count;
}

static void knows_every_recent_id_and_few_others(void **state)
{
    (void)state;
    SeenIds seen = {0};
    assert_in_range(count_seen(&seen, 0, 3 * SEEN_IDS), 0, 3 * SEEN_IDS / 50);
    assert_int_equal(count_seen(&seen, 2 * SEEN_IDS, SEEN_IDS), SEEN_IDS);
    assert_in_range(count_seen(&seen, 0, 1000), 0, 50);
    seen_ids_free(&seen);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(knows_every_recent_id_and_few_others)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
