/* Text files that the build puts into the binary. Each array of them is sorted by name, and ends
 * at an entry whose name is NULL. */
#pragma once

typedef struct {
    const char *name;
    const char *text;
} EmbeddedFile;
