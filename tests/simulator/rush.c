#include "rush.h"

#include "base/memory.h"

#define REQUEST_COUNT 100
#define NEARBY 6

static int recent(Random *random, int number)
{
    return number - 1 - random_below(random, MIN_OF(number, NEARBY));
}

static const char *step(Arena *arena, Random *random, int number)
{
    static const char *const OPS[] = {"register", "hold", "confirm", "cancel"};
    const char *event = random_percent(random, 80) ? "e0" : "e1";
    if (random_percent(random, 80))
        return arena_format(arena, "\"op\":\"%s\",\"event\":\"%s\",\"user\":\"u%d\"",
                            OPS[random_below(random, 2)], event, random_below(random, 30));
    return arena_format(arena, "\"op\":\"%s\",\"event\":\"%s\",\"registration\":\"r%d\"",
                        OPS[2 + random_below(random, 2)], event, random_below(random, number));
}

static const char *request(Arena *arena, Random *random, int number)
{
    int id = random_percent(random, 10) ? recent(random, number) : number;
    const char *first = step(arena, random, number);
    if (random_percent(random, 80))
        return arena_format(arena, "{\"id\":\"r%d\",%s}", id, first);
    return arena_format(arena, "{\"id\":\"r%d\",\"op\":\"all\",\"steps\":[{%s},{%s}]}", id, first,
                        step(arena, random, number));
}

List rush_requests(Arena *arena, Random *random)
{
    List texts = {0};
    list_append(&texts, arena, "{\"id\":1,\"op\":\"set_event\",\"event\":\"e0\",\"capacity\":45}");
    list_append(&texts, arena,
                "{\"id\":2,\"op\":\"set_event\",\"event\":\"e1\",\"capacity\":9,"
                "\"max_per_user\":1}");
    for (int number = (int)texts.count; number < REQUEST_COUNT; number++)
        list_append(&texts, arena,
                    random_percent(random, 20) ? texts.items[recent(random, number)]
                                               : request(arena, random, number));
    return texts;
}
