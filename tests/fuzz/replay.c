/* Runs a fuzz target once on each file named, with any compiler. */
#include <stdlib.h>

#include "base/memory.h"
#include "target.h"
#include "terminal/stream.h"

int main(int argc, char **argv)
{
    REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        Buffer bytes = {0};
        Problem problem;
        FILE *file = fopen(argv[i], "rb");
        REQUIRE(file && stream_read_all(file, MIB, &bytes, &problem));
        fclose(file);
        /* At its exact size, so that ASan sees a read past the end. */
        uint8_t *data = memory_resize(bytes.bytes, MAX_OF(bytes.length, 1));
        LLVMFuzzerTestOneInput(data, bytes.length);
        free(data);
    }
    printf("%d seeds passed\n", argc - 1);
    return EXIT_SUCCESS;
}
