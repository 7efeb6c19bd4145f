#include "console/downloads.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "console/questions.h"
#include "console/subprocess.h"

#define BLOCK_BYTES (64 * KIB)

/* A running `export`. The HTTP response that streams its output owns this. */
typedef struct {
    Subprocess child;
    bool has_ended;
} Download;

static ssize_t on_read(void *context, uint64_t position, char *bytes, size_t most_bytes)
{
    (void)position;
    Download *download = context;
    if (download->has_ended)
        return MHD_CONTENT_READER_END_OF_STREAM;
    ssize_t length = subprocess_read(&download->child, bytes, most_bytes);
    if (length > 0)
        return length;
    download->has_ended = true;
    Problem problem;
    bool is_whole = subprocess_finish(&download->child, &problem);
    int wanted = snprintf(bytes, most_bytes, "%c%s", '\0', is_whole ? "ok" : problem.text);
    return MIN_OF(wanted, (ssize_t)most_bytes - 1);
}

static void on_free(void *context)
{
    Download *download = context;
    Problem ignored;
    if (!download->has_ended)
        subprocess_finish(&download->child, &ignored);
    free(download);
}

static void stream(Console *console, Exchange *exchange, const char *const *words,
                   const char *input)
{
    Download *download = memory_zeroed(sizeof *download);
    Problem problem;
    if (!subprocess_start(&download->child, console, words, input, &problem)) {
        free(download);
        http_tell(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, problem.text);
        return;
    }
    exchange->status = MHD_HTTP_OK;
    exchange->response = MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, on_read,
                                                           download, on_free);
    REQUIRE(exchange->response);
    MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_CONTENT_TYPE,
                            "application/octet-stream");
}

void downloads_roster(Console *console, Exchange *exchange)
{
    Question question;
    if (questions_read(exchange, &question))
        stream(console, exchange, (const char *[]){"export", "--full", "--", question.event, NULL},
               "");
}

void downloads_person(Console *console, Exchange *exchange)
{
    Question question;
    if (questions_read(exchange, &question))
        stream(console, exchange, (const char *[]){"export", "--json", "--user-from-stdin", NULL},
               question.name);
}
