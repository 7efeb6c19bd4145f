#include "cli/words.h"

#include "base/memory.h"
#include "protocol/json.h"
#include "protocol/scan.h"

typedef struct {
    const char *key;
    const char *value;
    bool is_json;
    bool is_written;
} Word;

static bool takes_list(const char *key)
{
    return strcmp(key, "options") == 0 || strcmp(key, "codes") == 0;
}

static bool takes_structure(const char *key)
{
    return takes_list(key) || strcmp(key, "steps") == 0 || strcmp(key, "data") == 0;
}

static bool is_one_json_value(Arena *arena, const char *text)
{
    cJSON *object = scan_object(span_of(arena_format(arena, "{\"value\":%s}", text)), NULL);
    bool is_one = cJSON_GetArraySize(object) == 1;
    cJSON_Delete(object);
    return is_one;
}

static bool read_word(Word *word, Arena *arena, const char *text, Problem *problem)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return problem_set(problem, "expected KEY=VALUE, not \"%s\"", text);
    word->is_json = equals[-1] == ':';
    word->key = arena_copy(arena, text, (size_t)(equals - text) - word->is_json);
    word->value = equals + 1;
    word->is_json |= takes_structure(word->key) && (equals[1] == '[' || equals[1] == '{');
    return !word->is_json || is_one_json_value(arena, word->value) ||
           problem_set(problem, "the value of %s is not JSON: %s", word->key, word->value);
}

/* Bytes that are not UTF-8 go as they are, so that the daemon refuses them. */
static void add_value(Buffer *out, const Word *word)
{
    if (word->is_json) {
        buffer_add(out, word->value);
        return;
    }
    cJSON *string = cJSON_CreateStringReference(word->value);
    char *quoted = cJSON_PrintUnformatted(string);
    REQUIRE(quoted);
    buffer_add(out, quoted);
    cJSON_free(quoted);
    cJSON_Delete(string);
}

static bool is_repeated(const Word *first, const Word *end)
{
    for (const Word *word = first + 1; word < end; word++)
        if (strcmp(word->key, first->key) == 0)
            return true;
    return false;
}

/* Gathers the values of every word with the same key as `first`. */
static void add_list(Buffer *out, Word *first, const Word *end)
{
    for (Word *word = first; word < end; word++) {
        if (strcmp(word->key, first->key) == 0) {
            buffer_add_char(out, word == first ? '[' : ',');
            add_value(out, word);
            word->is_written = true;
        }
    }
    buffer_add_char(out, ']');
}

static void add_object(Buffer *out, Word *words, const Word *end)
{
    buffer_add_char(out, '{');
    for (Word *word = words; word < end; word++) {
        if (word->is_written)
            continue;
        json_next(out);
        json_add_string(out, word->key);
        buffer_add_char(out, ':');
        if (takes_list(word->key) && is_repeated(word, end))
            add_list(out, word, end);
        else
            add_value(out, word);
    }
    buffer_add_char(out, '}');
}

bool words_to_json(Buffer *out, char *const *texts, int count, Problem *problem)
{
    Arena arena = {0};
    Word *words = ARENA_ARRAY(&arena, Word, count);
    bool ok = true;
    for (int i = 0; ok && i < count; i++)
        ok = read_word(&words[i], &arena, texts[i], problem);
    if (ok)
        add_object(out, words, words + count);
    arena_free(&arena);
    return ok;
}
