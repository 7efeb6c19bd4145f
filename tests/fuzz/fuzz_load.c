/* Any bytes give causes, and requests that the daemon can read. Each row is bad or is in exactly
 * one request, on every reading.
 *
 * The lines at the input's top that start with a dash are the command line: one flag each, or
 * "-- KEY=VALUE" for a word. */
#include <stdlib.h>

#include "base/memory.h"
#include "files/load/checked_file.h"
#include "producer/request_words.h"
#include "protocol/scan.h"
#include "rules/ops/ops.h"
#include "shared_suspects.h"
#include "target.h"

#define USEFUL_BYTES 400 /* Longer inputs are slower, and seldom reach more code. */
#define REPLY_KEY "q:reply:own"

static void check_fault(void *context, const char *fault)
{
    (void)context;
    REQUIRE(text_starts_with(fault, "line "));
}

static void add_request(const CheckedFile *checked, const RowRequest *request, Buffer *transcript)
{
    Arena arena = {0};
    Parsed parsed;
    const char *message = request_file_parse(&checked->file, request, "row", &parsed, &arena);
    REQUIRE(!parsed.refusal && !parsed.rejection && strcmp(parsed.reply_to, REPLY_KEY) == 0);
    cJSON *object = scan_object(span_of(message), NULL);
    REQUIRE(object && request->number <= checked->hash.last_number);
    cJSON_Delete(object);
    buffer_add(transcript, message);
    arena_free(&arena);
}

static void read_all(CheckedFile *checked, Buffer *transcript)
{
    size_t row_count = 0;
    checked_file_rewind(checked);
    for (RowRequest request; checked_file_next(checked, &request); row_count += request.row_count)
        add_request(checked, &request, transcript);
    REQUIRE(row_count == checked->good_count);
}

static void load(CheckedFile *checked)
{
    Problem problem = {0};
    Buffer first = {0}, second = {0};
    if (checked_file_read(checked, &problem)) {
        read_all(checked, &first);
        read_all(checked, &second);
        REQUIRE(strcmp(buffer_text(&first), buffer_text(&second)) == 0);
    } else {
        REQUIRE(*problem.text);
    }
    buffer_free(&first);
    buffer_free(&second);
}

static bool read_flag(CheckedFile *checked, char *line, Problem *problem)
{
    static const char *const FLAGS[] = {
        [USE_MAP] = "--map", [USE_SET] = "--set", [USE_WHERE] = "--where", [USE_MINUS] = "--minus"};
    Table *table = &checked->file.table;
    const char *flag = strsep(&line, " ");
    table->rules.ignores_others |= strcmp(flag, "--ignore-others") == 0;
    table->rules.keeps_data |= strcmp(flag, "--data") == 0;
    checked->repeats.adds_up |= strcmp(flag, "--sum") == 0;
    List values = {0};
    list_append(&values, &table->arena, line);
    for (ColumnUse use = 0; line && use < COUNT_OF(FLAGS); use++)
        if (strcmp(flag, FLAGS[use]) == 0)
            return columns_add_flags(&table->rules, &table->arena, use, values, problem);
    return !line ||
           words_read(&checked->file.shared, &table->arena, (char *[]){line, NULL}, problem);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const RedisConfig redis = {.prefix = "q"};
    const RetryingClient client = {.producer.config = &redis, .reply_key = REPLY_KEY};
    CheckedFile checked = {{{shared_suspects()}, .client = &client}, "", true, check_fault};
    Table *table = &checked.file.table;
    Problem problem;
    Cursor input = {{(const char *)data, size}};
    bool ok = true;
    while (ok && input.text.length && *input.text.bytes == '-') {
        Span line = text_trim(cursor_take_line(&input));
        ok = read_flag(&checked, arena_copy(&table->arena, line.bytes, line.length), &problem);
    }
    if (ok && !members_find(checked.file.shared, "id") &&
        text_file_decode(&table->text, input.text, NULL, &problem))
        load(&checked);
    checked_file_free(&checked);
    return 0;
}

static const char *field_name(int id)
{
    return id < FIELD_COUNT && id != FIELD_SETTINGS ? FIELDS[id].name : SEAT_LABEL;
}

static const char *random_field(unsigned *seed)
{
    return field_name(rand_r(seed) % (FIELD_COUNT + 2));
}

static const char *random_op(unsigned *seed)
{
    return op_name(rand_r(seed) % OP_UNKNOWN);
}

static const char *random_flag_line(Arena *arena, unsigned *seed)
{
    const char *field = random_field(seed), *other = random_field(seed);
    const char *lines[] = {"--data\n",
                           "--sum\n",
                           "--ignore-others\n",
                           arena_format(arena, "--map %s=%s\n", field, other),
                           arena_format(arena, "--set %s={%s}\n", field, other),
                           arena_format(arena, "--where %s=1,a\n", field),
                           arena_format(arena, "--minus %s\n", field),
                           arena_format(arena, "-- %s=1\n", field),
                           arena_format(arena, "-- op=%s\n", random_op(seed))};
    return lines[rand_r(seed) % COUNT_OF(lines)];
}

/* A few rows for some op, under about a third of that op's own fields. */
static const char *random_table(Arena *arena, unsigned *seed)
{
    static const char *const CELLS[] = {"1", "2", "7", "-2", "a", "A-6", "true", ""};
    const char *op = random_op(seed), *header = "event";
    int column_count = 1;
    for (int id = 0; id < FIELD_COUNT; id++) {
        if (op_rules(op_named(op))->fields >> id & 1 && rand_r(seed) % 3 == 0) {
            header = arena_format(arena, "%s,%s", header, field_name(id));
            column_count++;
        }
    }
    const char *table = arena_format(arena, "-- op=%s\n%s", op, header);
    for (int rows = 2 + rand_r(seed) % 2; rows > 0; rows--) {
        table = arena_format(arena, "%s\ne", table);
        for (int i = 1; i < column_count; i++)
            table = arena_format(arena, "%s,%s", table, CELLS[rand_r(seed) % COUNT_OF(CELLS)]);
    }
    return table;
}

/* Puts the name of a field or an op in place of one word. */
static const char *replace_word(Arena *arena, const char *input, unsigned *seed)
{
    const char *ends = ",;\t\n\"={} ", *word = input + rand_r(seed) % (strlen(input) + 1);
    while (word > input && !strchr(ends, word[-1]))
        word--;
    size_t length = strcspn(word, ends);
    bool is_op = op_named(arena_copy(arena, word, length)) != OP_UNKNOWN;
    return arena_format(arena, "%.*s%s%s", (int)(word - input), input,
                        is_op ? random_op(seed) : random_field(seed), word + length);
}

/* Changing bytes seldom turns one name into another, so half of the mutations know the names. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_bytes, unsigned seed)
{
    most_bytes = MIN_OF(most_bytes, MAX_OF(size, USEFUL_BYTES));
    int choice = rand_r(&seed) % 8;
    if (choice >= 4)
        return LLVMFuzzerMutate(data, size, most_bytes);
    Arena arena = {0};
    const char *input = arena_copy(&arena, (const char *)data, size);
    const char *mutant = choice == 0
                             ? arena_format(&arena, "%s%s", random_flag_line(&arena, &seed), input)
                         : choice == 1 ? replace_word(&arena, input, &seed)
                                       : random_table(&arena, &seed);
    size = MIN_OF(strlen(mutant), most_bytes);
    memcpy(data, mutant, size);
    arena_free(&arena);
    return size;
}
