/* Any bytes give causes, and requests that the daemon can read. Each row is bad or is in exactly
 * one request, on every reading.
 *
 * The input's size picks the flags. Lines at its top that start with "--set " are flags too. */
#include "base/memory.h"
#include "files/load/joined_file.h"
#include "producer/request_words.h"
#include "protocol/scan.h"
#include "shared_suspects.h"
#include "target.h"

#define SET_FLAG "--set "
#define REPLY_KEY "q:reply:own"

static void check_fault(void *context, const char *fault)
{
    (void)context;
    REQUIRE(text_starts_with(fault, "line "));
}

static void check_request(const CheckedFile *checked, const RowRequest *request, Buffer *message)
{
    Arena arena = {0};
    Parsed parsed;
    request_file_parse(&parsed, &arena, message, request, "row", checked->client);
    REQUIRE(!parsed.refusal && !parsed.rejection && strcmp(parsed.reply_to, REPLY_KEY) == 0);
    cJSON *object = scan_object((Span){message->bytes, message->length}, NULL);
    REQUIRE(object && strlen(buffer_text(message)) == message->length);
    cJSON_Delete(object);
    arena_free(&arena);
}

static void read_all(const CheckedFile *checked, Buffer *transcript)
{
    JoinedFile file;
    Buffer message = {0};
    size_t row_count = 0;
    joined_file_open(&file, checked);
    for (RowRequest request; joined_file_next(&file, &request); row_count += request.row_count) {
        check_request(checked, &request, &message);
        buffer_add(transcript, buffer_text(&message));
    }
    REQUIRE(row_count == checked->good_count);
    joined_file_close(&file);
    buffer_free(&message);
}

static void load(const Buffer *text, const RowRules *rules)
{
    const RedisConfig redis = {.prefix = "q"};
    const RetryingClient client = {.producer.config = &redis, .reply_key = REPLY_KEY};
    CheckedFile checked = {text, rules, &client, "", check_fault};
    Problem problem = {0};
    Buffer first = {0}, second = {0};
    if (checked_file_read(&checked, &problem)) {
        joined_file_review(&checked);
        repeats_add_warnings(&checked.repeats, &checked.warnings);
        read_all(&checked, &first);
        read_all(&checked, &second);
        REQUIRE(strcmp(buffer_text(&first), buffer_text(&second)) == 0);
    } else {
        REQUIRE(*problem.text);
    }
    buffer_free(&first);
    buffer_free(&second);
    checked_file_free(&checked);
}

/* Takes the lines that are flags off `*bytes`. */
static void take_templates(Span *bytes, ColumnRules *columns, Arena *arena)
{
    const size_t skipped = strlen(SET_FLAG);
    while (bytes->length > skipped && memcmp(bytes->bytes, SET_FLAG, skipped) == 0) {
        Cursor cursor = {*bytes};
        Span line = cursor_take_line(&cursor);
        *bytes = cursor.text;
        char *flag = arena_copy(arena, line.bytes + skipped, line.length - skipped);
        flag[strcspn(flag, "\n")] = '\0';
        Problem problem = {0};
        REQUIRE(columns_add_template(columns, arena, flag, &problem) || *problem.text);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    Problem problem;
    Span bytes = {(const char *)data, size};
    RowRules rules = {.columns.ignores_others = size % 11 == 0,
                      .keeps_data = size % 2,
                      .adds_up_counts = size % 5 < 2,
                      .suspects = shared_suspects()};
    if (size % 3 == 0)
        members_append(&rules.shared, &arena, "event", "\"conf\"");
    if (size % 7 == 0)
        REQUIRE(columns_add_rename(&rules.columns, &arena, "e-mail=user", &problem));
    take_templates(&bytes, &rules.columns, &arena);
    Buffer text = {0};
    if (text_file_decode(&text, bytes, NULL, &problem) && records_prepare(&text, &problem))
        load(&text, &rules);
    buffer_free(&text);
    arena_free(&arena);
    return 0;
}
