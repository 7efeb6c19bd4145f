#include "console/downloads.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/memory.h"
#include "console/questions.h"
#include "console/subprocess.h"

#define BLOCK_BYTES (64 * KIB)

/* A running `export`. The HTTP response that streams its output owns this. */
typedef struct {
    Subprocess child;
    bool has_ended;
    char first_byte; /* Read early, to learn whether the command works. */
} Download;

static ssize_t on_read(void *context, uint64_t position, char *bytes, size_t most_bytes)
{
    Download *download = context;
    if (download->has_ended)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (!position) {
        *bytes = download->first_byte;
        return 1;
    }
    ssize_t length = subprocess_read(&download->child, bytes, most_bytes);
    if (length > 0)
        return length;
    /* A broken connection tells the browser that the file is not whole. */
    Problem ignored;
    download->has_ended = true;
    return subprocess_finish(&download->child, &ignored) ? MHD_CONTENT_READER_END_OF_STREAM
                                                         : MHD_CONTENT_READER_END_WITH_ERROR;
}

static void on_free(void *context)
{
    Download *download = context;
    Problem ignored;
    if (!download->has_ended)
        subprocess_finish(&download->child, &ignored);
    free(download);
}

static bool start(Download *download, Console *console, const char *const *words, Problem *problem)
{
    if (!subprocess_start(&download->child, console, words, problem))
        return false;
    download->has_ended = subprocess_read(&download->child, &download->first_byte, 1) != 1;
    return !download->has_ended || subprocess_finish(&download->child, problem);
}

/* The file's name is encoded as in RFC 8187, so that no name can break the header. */
static const char *describe_attachment(Arena *arena, const char *name, const char *ending)
{
    Buffer text = {0};
    for (const uint8_t *at = (const uint8_t *)name; *at; at++)
        buffer_format(&text, isalnum(*at) ? "%c" : "%%%02X", *at);
    const char *header =
        arena_format(arena, "attachment; filename*=UTF-8''%s%s", buffer_text(&text), ending);
    buffer_free(&text);
    return header;
}

static void stream(Console *console, Exchange *exchange, const char *const *words, const char *type,
                   const char *attachment)
{
    Download *download = memory_zeroed(sizeof *download);
    Problem problem;
    if (!start(download, console, words, &problem)) {
        free(download);
        http_tell(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, problem.text);
        return;
    }
    exchange->status = MHD_HTTP_OK;
    exchange->response = MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, on_read,
                                                           download, on_free);
    REQUIRE(exchange->response);
    MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_CONTENT_DISPOSITION, attachment);
}

void downloads_roster(Console *console, Exchange *exchange)
{
    Question question;
    if (questions_read(exchange, &question))
        stream(console, exchange, (const char *[]){"export", "--full", "--", question.event, NULL},
               "text/csv; charset=utf-8",
               describe_attachment(&exchange->arena, question.event, ".csv"));
}

void downloads_person(Console *console, Exchange *exchange)
{
    Question question;
    if (questions_read(exchange, &question))
        stream(
            console, exchange, (const char *[]){"export", "--json", "--user", question.name, NULL},
            "application/x-ndjson", describe_attachment(&exchange->arena, question.name, ".jsonl"));
}
