#include "producer/request_words.h"

#include "base/memory.h"
#include "producer/field_type.h"
#include "protocol/json.h"
#include "protocol/scan.h"

#define LINE_PREFIX "lines."

void members_append(List *members, Arena *arena, const char *name, const char *json)
{
    Member *member = ARENA_NEW(arena, Member);
    *member = (Member){name, json};
    list_append(members, arena, member);
}

List members_copy(List members, Arena *arena)
{
    List copy = {0};
    EACH (const Member, member, members)
        members_append(&copy, arena, arena_copy_text(arena, member->name),
                       arena_copy_text(arena, member->json));
    return copy;
}

void members_replace(List *members, Arena *arena, const char *name, const char *json)
{
    const List old = *members;
    *members = (List){0};
    EACH (const Member, member, old)
        members_append(members, arena, member->name,
                       strcmp(member->name, name) == 0 ? json : member->json);
}

const Member *members_find(List members, const char *name)
{
    EACH (const Member, member, members)
        if (strcmp(member->name, name) == 0)
            return member;
    return NULL;
}

void members_add(Buffer *out, List members)
{
    EACH (const Member, member, members) {
        json_next(out);
        json_add_string(out, member->name);
        buffer_add_char(out, ':');
        buffer_add(out, member->json);
    }
}

const char *members_as_object(List members, Arena *arena)
{
    Buffer object = {0};
    buffer_add_char(&object, '{');
    members_add(&object, members);
    buffer_add_char(&object, '}');
    const char *json = arena_copy(arena, object.bytes, object.length);
    buffer_free(&object);
    return json;
}

bool words_is_json(Arena *arena, const char *text)
{
    cJSON *object = scan_object(span_of(arena_format(arena, "{\"value\":%s}", text)), NULL);
    bool is_one = cJSON_GetArraySize(object) == 1;
    cJSON_Delete(object);
    return is_one;
}

const char *words_quote(Arena *arena, const char *text)
{
    cJSON *string = cJSON_CreateStringReference(text);
    char *quoted = cJSON_PrintUnformatted(string);
    REQUIRE(quoted);
    const char *json = arena_copy_text(arena, quoted);
    cJSON_free(quoted);
    cJSON_Delete(string);
    return json;
}

/* The field that a key like `options` or `lines.mug.options` gives. */
static const char *field_of(const char *key)
{
    const char *dot = strrchr(key, '.');
    return dot && text_starts_with(key, LINE_PREFIX) ? dot + 1 : key;
}

static bool read_word(List *words, Arena *arena, const char *text, Problem *problem)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return problem_set(problem, "expected KEY=VALUE, not \"%s\"", text);
    bool is_json = equals[-1] == ':';
    const char *key = arena_copy(arena, text, (size_t)(equals - text) - is_json);
    const char *value = equals + 1;
    is_json |=
        (*value == '[' || *value == '{') && (field_type_is_possible(field_of(key), TYPE_LIST) ||
                                             field_type_is_possible(field_of(key), TYPE_STRUCTURE));
    if (is_json && !words_is_json(arena, value))
        return problem_set(problem, "the value of %s is not JSON: %s", key, value);
    members_append(words, arena, key, is_json ? value : words_quote(arena, value));
    return true;
}

/* The values of all the words with this key: an array, if there are several. */
static const char *gather(Arena *arena, List words, const char *key)
{
    Buffer array = {0};
    size_t count = 0;
    EACH (const Member, word, words)
        if (strcmp(word->name, key) == 0)
            buffer_format(&array, "%s%s", count++ ? "," : "", word->json);
    const char *json = count > 1 ? arena_format(arena, "[%s]", buffer_text(&array))
                                 : arena_copy_text(arena, buffer_text(&array));
    buffer_free(&array);
    return json;
}

static void add_fields(List *members, Arena *arena, List words)
{
    EACH (const Member, word, words) {
        if (!field_type_is_possible(word->name, TYPE_LIST))
            list_append(members, arena, word);
        else if (!members_find(*members, word->name))
            members_append(members, arena, word->name, gather(arena, words, word->name));
    }
}

typedef struct {
    const char *name;
    List words; /* Of Member, named by the line's fields. */
} TypedLine;

/* A line's name may have dots in it, so only a field of a line counts as the key's last part. */
static void add_line_word(List *lines, Arena *arena, const Member *word)
{
    const char *name = word->name + strlen(LINE_PREFIX), *dot = strrchr(name, '.');
    bool has_field = dot && field_type_in_op(OP_ORDER_LINE, dot + 1) != TYPE_NONE;
    name = has_field ? arena_copy(arena, name, (size_t)(dot - name)) : name;
    TypedLine *line = NULL;
    EACH (TypedLine, earlier, *lines)
        line = strcmp(earlier->name, name) == 0 ? earlier : line;
    if (!line) {
        line = ARENA_NEW(arena, TypedLine);
        line->name = name;
        list_append(lines, arena, line);
    }
    members_append(&line->words, arena, has_field ? dot + 1 : "quantity", word->json);
}

/* Only `set_order` takes an object for each line, and the other ops take its quantity. */
static const char *lines_as_json(List lines, Arena *arena, bool is_set_order)
{
    List members = {0};
    EACH (TypedLine, line, lines) {
        const Member *quantity = members_find(line->words, "quantity");
        if (!is_set_order && quantity && line->words.count == 1) {
            members_append(&members, arena, line->name, quantity->json);
            continue;
        }
        List fields = {0};
        add_fields(&fields, arena, line->words);
        if (!members_find(fields, "event") && !members_find(fields, "events"))
            members_append(&fields, arena, "event", words_quote(arena, line->name));
        members_append(&members, arena, line->name, members_as_object(fields, arena));
    }
    return members_as_object(members, arena);
}

bool words_read(List *members, Arena *arena, char *const *texts, Problem *problem)
{
    List words = {0}, plain = {0}, lines = {0};
    for (; *texts; texts++)
        if (!read_word(&words, arena, *texts, problem))
            return false;
    EACH (const Member, word, words) {
        if (text_starts_with(word->name, LINE_PREFIX))
            add_line_word(&lines, arena, word);
        else
            list_append(&plain, arena, word);
    }
    add_fields(members, arena, plain);
    const Member *op = members_find(plain, "op");
    if (lines.count)
        members_append(members, arena, "lines",
                       lines_as_json(lines, arena, op && text_equals(op->json, "\"set_order\"")));
    return true;
}
