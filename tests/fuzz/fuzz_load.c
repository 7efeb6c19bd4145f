/* Any bytes give causes or messages that are JSON, and the same ones on a second reading. */
#include "base/memory.h"
#include "cli/load/request_file.h"
#include "cli/request_words.h"
#include "protocol/parse.h"
#include "protocol/scan.h"
#include "target.h"

static void check_message(const Buffer *message)
{
    Span text = {message->bytes, message->length};
    cJSON *object = scan_object(text, NULL);
    REQUIRE(object && strlen(text.bytes) == text.length);
    cJSON_Delete(object);
    Arena arena = {0};
    Parsed parsed;
    request_parse(&parsed, &arena, text, "q:reply:");
    REQUIRE(parsed.refusal || parsed.rejection || strcmp(parsed.reply_to, "q:reply:own") == 0);
    arena_free(&arena);
}

static void read_all(const TextFile *text, const RowRules *rules, Buffer *transcript)
{
    RequestFile file;
    RowRequest request;
    Problem problem = {0};
    bool is_open = request_file_open(&file, text, rules, &problem);
    REQUIRE(is_open || *problem.text);
    for (RecordResult result;
         is_open && (result = request_file_next(&file, &request, &problem)) != RECORD_END;) {
        Buffer message = {0};
        if (result == RECORD_READ) {
            request_file_write(&message, &request, "row", "q:reply:own");
            buffer_add(transcript, buffer_text(&message));
            check_message(&message);
        } else {
            REQUIRE(text_starts_with(problem.text, "line "));
        }
        buffer_free(&message);
    }
    request_file_add_warnings(&file, transcript);
    request_file_close(&file);
}

/* Compiling them for each input would take most of the fuzzer's time. */
static const Suspects *shared_suspects(void)
{
    static Suspects suspects;
    static bool is_ready;
    if (!is_ready)
        suspects_init(&suspects);
    is_ready = true;
    return &suspects;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    RowRules rules = {.keeps_data = size % 2, .suspects = shared_suspects()};
    if (size % 3 == 0)
        members_append(&rules.shared, &arena, "event", "\"conf\"");
    const Rename rename = {"e-mail", "user"};
    if (size % 7 == 0)
        list_append(&rules.renames, &arena, &rename);
    TextFile text;
    Problem problem;
    Buffer first = {0}, second = {0};
    /* libmagic is slow, and has little say in what follows. */
    bool skips_magic = size % 64;
    if (text_file_decode(&text, (Span){(const char *)data, size}, NULL, &problem) &&
        (skips_magic || records_prepare(&text, &problem))) {
        read_all(&text, &rules, &first);
        read_all(&text, &rules, &second);
        REQUIRE(strcmp(buffer_text(&first), buffer_text(&second)) == 0);
    }
    buffer_free(&first);
    buffer_free(&second);
    text_file_free(&text);
    arena_free(&arena);
    return 0;
}
