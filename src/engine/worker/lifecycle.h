/* The stages of a daemon's life, and the moves between them.
 *
 *     STANDBY → RAISING_EPOCH → ACTIVE → FINISHING → STOPPING
 *        ↑            ↓           ↓
 *        └──────── LEAVING ←──────┘
 *
 * A signal takes ACTIVE to FINISHING, and the other stages straight to STOPPING. */
#pragma once

#include <stdbool.h>

typedef enum {
    LIFE_STANDBY, /* It has no lease, and nothing in memory. */
    LIFE_RAISING_EPOCH,
    LIFE_ACTIVE,
    LIFE_LEAVING,   /* The lease is lost or given up. Open transactions end, and answer nobody. */
    LIFE_FINISHING, /* It starts no transaction, but answers those that are open. */
    LIFE_STOPPING,  /* As LEAVING, and then it exits. */
} Life;

/* Aborts if there is no such move. */
void life_move(Life *life, Life next);

static inline bool life_is_ending(Life life)
{
    return life == LIFE_FINISHING || life == LIFE_STOPPING;
}
