#include "producer/request_words.h"

#include "base/memory.h"
#include "producer/field_type.h"
#include "protocol/json.h"
#include "protocol/scan.h"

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

static bool read_word(List *words, Arena *arena, const char *text, Problem *problem)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return problem_set(problem, "expected KEY=VALUE, not \"%s\"", text);
    bool is_json = equals[-1] == ':';
    const char *key = arena_copy(arena, text, (size_t)(equals - text) - is_json);
    const char *value = equals + 1;
    is_json |= (*value == '[' || *value == '{') && (field_type_is_possible(key, TYPE_LIST) ||
                                                    field_type_is_possible(key, TYPE_STRUCTURE));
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

bool words_read(List *members, Arena *arena, char *const *texts, Problem *problem)
{
    List words = {0};
    for (; *texts; texts++)
        if (!read_word(&words, arena, *texts, problem))
            return false;
    EACH (const Member, word, words) {
        if (!field_type_is_possible(word->name, TYPE_LIST))
            list_append(members, arena, word);
        else if (!members_find(*members, word->name))
            members_append(members, arena, word->name, gather(arena, words, word->name));
    }
    return true;
}
