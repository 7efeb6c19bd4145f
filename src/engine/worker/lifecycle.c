#include "worker/lifecycle.h"

#include "base/memory.h"

void life_move(Life *life, Life next)
{
    static const unsigned MOVES[] = {
        [LIFE_STANDBY] = 1U << LIFE_RAISING_EPOCH | 1U << LIFE_STOPPING,
        [LIFE_RAISING_EPOCH] = 1U << LIFE_ACTIVE | 1U << LIFE_LEAVING | 1U << LIFE_STOPPING,
        [LIFE_ACTIVE] = 1U << LIFE_LEAVING | 1U << LIFE_FINISHING,
        [LIFE_LEAVING] = 1U << LIFE_STANDBY | 1U << LIFE_STOPPING,
        [LIFE_FINISHING] = 1U << LIFE_STOPPING,
        [LIFE_STOPPING] = 0,
    };
    REQUIRE(MOVES[*life] & 1U << next);
    *life = next;
}
