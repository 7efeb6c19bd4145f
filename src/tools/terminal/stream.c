#include "terminal/stream.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"

bool stream_read_all(FILE *stream, size_t most_bytes, Buffer *bytes, Problem *problem)
{
    const size_t chunk_bytes = 64 * KIB;
    for (size_t got = chunk_bytes; got == chunk_bytes;) {
        buffer_reserve(bytes, chunk_bytes);
        got = fread(bytes->bytes + bytes->length, 1, chunk_bytes, stream);
        bytes->length += got;
        if (bytes->length > most_bytes)
            return problem_set(problem, "longer than %zu MiB", most_bytes / MIB);
    }
    return !ferror(stream) || problem_set(problem, "%s", strerror(errno));
}

bool stream_print(Buffer *text, Problem *problem)
{
    size_t length = text->length;
    bool ok = fwrite(buffer_text(text), 1, length, stdout) == length && fflush(stdout) == 0;
    int error = errno;
    buffer_free(text);
    if (!ok && error == EPIPE) {
        /* A reader like `head` has had enough. End as quietly as other filters do. */
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
    return ok || problem_set(problem, "cannot write the output: %s", strerror(error));
}

bool stream_print_json_line(const char *json, Problem *problem)
{
    Buffer out = {0};
    stream_add_json(&out, json);
    buffer_add_char(&out, '\n');
    return stream_print(&out, problem);
}

bool stream_is_terminal(FILE *stream)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

void stream_show_progress(size_t done, size_t total, const char *things)
{
    if (stream_is_terminal(stderr))
        fprintf(stderr, "\r%zu of %zu %s (%zu%%)", done, total, things, 100 * done / total);
}

void stream_erase_progress(void)
{
    if (stream_is_terminal(stderr))
        fputs("\r" ERASE_REST_OF_LINE, stderr);
}

void stream_add_json(Buffer *out, const char *json)
{
    for (const uint8_t *at = (const uint8_t *)json; *at; at++) {
        bool is_c1 = at[0] == 0xC2 && at[1] >= 0x80 && at[1] <= 0x9F;
        at += is_c1;
        if (is_c1 || *at == 0x7F)
            buffer_format(out, "\\u%04x", *at);
        else
            buffer_add_char(out, (char)*at);
    }
}
