#include "protocol/fields.h"

#include "protocol/json.h"
#include "protocol/value.h"

/* Returns NULL or the cause, like the readers in value.h. */
typedef const char *Reader(Arena *arena, const cJSON *json, Request *request);

static const char *read_event(Arena *arena, const cJSON *json, Request *request)
{
    return value_name(arena, json, &request->event);
}

static const char *read_deadline(Arena *arena, const cJSON *json, Request *request)
{
    (void)arena;
    return value_time(json, &request->deadline_ms);
}

static const char *read_registration(Arena *arena, const cJSON *json, Request *request)
{
    return value_name(arena, json, &request->registration);
}

static const char *read_producer(Arena *arena, const cJSON *json, Request *request)
{
    return value_name(arena, json, &request->producer);
}

static const char *read_user(Arena *arena, const cJSON *json, Request *request)
{
    return value_spelled(arena, json, &request->user);
}

static const char *read_code(Arena *arena, const cJSON *json, Request *request)
{
    return value_spelled(arena, json, &request->code);
}

static const char *read_quantity(Arena *arena, const cJSON *json, Request *request)
{
    int64_t least = request->op == OP_RESTOCK ? -MAX_QUANTITY : 1;
    const char *cause = value_integer(arena, json, least, MAX_QUANTITY, &request->quantity);
    return cause || request->quantity ? cause : "must not be 0";
}

static const char *read_min_quantity(Arena *arena, const cJSON *json, Request *request)
{
    return value_integer(arena, json, 1, MAX_QUANTITY, &request->min_quantity);
}

static const char *read_seconds(Arena *arena, const cJSON *json, Request *request)
{
    return value_integer(arena, json, 1, MAX_SECONDS, &request->seconds);
}

static const char *read_keep(Arena *arena, const cJSON *json, Request *request)
{
    return value_integer(arena, json, 0, MAX_QUANTITY, &request->keep);
}

static const char *read_wait(Arena *arena, const cJSON *json, Request *request)
{
    (void)arena;
    return value_boolean(json, &request->wait);
}

static const char *read_late(Arena *arena, const cJSON *json, Request *request)
{
    (void)arena;
    return value_boolean(json, &request->late);
}

static const char *read_data(Arena *arena, const cJSON *json, Request *request)
{
    return value_data(arena, json, &request->data, &request->data_hash);
}

static const char *in_item(Arena *arena, uint32_t index, const char *cause)
{
    return arena_format(arena, "item %u %s", index + 1, cause);
}

static void sort_without_repeats(List *names)
{
    list_sort_texts(names);
    uint32_t kept = 0;
    EACH (char, name, *names)
        if (!kept || strcmp(name, names->items[kept - 1]) != 0)
            names->items[kept++] = name;
    names->count = kept;
}

static const char *names_as_json(Arena *arena, List names)
{
    Buffer json = {0};
    json_add_names(&json, names);
    const char *text = arena_copy(arena, json.bytes, json.length);
    buffer_free(&json);
    return text;
}

static const char *read_options(Arena *arena, const cJSON *json, Request *request)
{
    List items = {0};
    const char *cause = value_items(arena, json, MAX_EVENT_OPTIONS, &items);
    if (cause)
        return items.count ? "has more than 16 names" : cause;
    EACH (const cJSON, item, items) {
        const char *name;
        cause = value_name(arena, item, &name);
        if (cause)
            return in_item(arena, item_index, cause);
        list_append(&request->options, arena, name);
    }
    sort_without_repeats(&request->options);
    if (request->options.count > MAX_REQUEST_OPTIONS)
        return "has more than 16 names";
    if (request->options.count)
        request->options_json = names_as_json(arena, request->options);
    return NULL;
}

static const char *read_codes(Arena *arena, const cJSON *json, Request *request)
{
    List items = {0};
    const char *cause = value_items(arena, json, MAX_ADDED_CODES, &items);
    if (cause || !items.count)
        return cause ? cause : "is empty";
    EACH (const cJSON, item, items) {
        Spelled *code = ARENA_NEW(arena, Spelled);
        cause = value_spelled(arena, item, code);
        if (cause)
            return in_item(arena, item_index, cause);
        list_append(&request->codes, arena, code);
    }
    return NULL;
}

static int compare_limits(const void *a, const void *b)
{
    return strcmp((*(const OptionLimit *const *)a)->name, (*(const OptionLimit *const *)b)->name);
}

static const char *read_option_limit(Arena *arena, const cJSON *member, List *limits)
{
    const char *cause = value_check_name(span_of(member->string));
    if (cause)
        return arena_format(arena, "has a name that %s", cause);
    OptionLimit *limit = ARENA_NEW(arena, OptionLimit);
    limit->name = arena_copy_text(arena, member->string);
    list_append(limits, arena, limit);
    cause = value_limit(arena, member, 0, &limit->capacity);
    return cause ? arena_format(arena, "\"%s\" %s", limit->name, cause) : NULL;
}

static const char *read_option_limits(Arena *arena, const cJSON *json, Request *request)
{
    List *limits = &request->change->options;
    if (!cJSON_IsObject(json) && !(cJSON_IsArray(json) && !json->child))
        return "must be an object of names and capacities";
    if (cJSON_GetArraySize(json) > MAX_EVENT_OPTIONS)
        return "has more than 1000 names";
    const cJSON *member;
    cJSON_ArrayForEach (member, json) {
        const char *cause = cJSON_IsNull(member) ? NULL : read_option_limit(arena, member, limits);
        if (cause)
            return cause;
    }
    list_sort(limits, compare_limits);
    for (uint32_t i = 1; i < limits->count; i++)
        if (compare_limits(&limits->items[i - 1], &limits->items[i]) == 0)
            return "has a repeated name";
    return NULL;
}

static const char *read_term(Arena *arena, const cJSON *json, TermKind kind, int64_t *value)
{
    bool flag;
    const char *cause;
    switch (kind) {
    case TERM_CAPACITY:
        return value_limit(arena, json, 0, value);
    case TERM_USER_LIMIT:
        return value_limit(arena, json, 1, value);
    case TERM_TIME:
        *value = NONE;
        cause = value_is_word(json, "never") ? NULL : value_time(json, value);
        return cause ? arena_format(arena, "%s; \"never\" unsets it", cause) : NULL;
    case TERM_SECONDS:
        return value_integer(arena, json, 1, MAX_SECONDS, value);
    case TERM_BOOLEAN:
        cause = value_boolean(json, &flag);
        *value = flag;
        return cause;
    default:
        *value = value_is_word(json, "fill");
        return *value || value_is_word(json, "strict") ? NULL : "must be \"strict\" or \"fill\"";
    }
}

#define BY(op) (1U << OP_##op)
#define BY_EVERY (~0U)
#define BY_TAKERS (BY(REGISTER) | BY(HOLD))
#define BY_FOLLOWERS (BY(CONFIRM) | BY(EXTEND) | BY(RELEASE) | BY(CANCEL) | BY(GET_REGISTRATION))
#define BY_CODE_USERS (BY(REDEEM) | BY(GET_CODE))

static const struct {
    const char *name;
    Reader *read; /* NULL if parse.c reads it. */
    unsigned known_by;
    unsigned required_by;
    bool outside_steps_only;
} FIELDS[] = {
    {"id", NULL, BY_EVERY, .outside_steps_only = true},
    {"event", read_event, ~BY(ALL), ~BY(ALL)},
    {"user", read_user, BY_TAKERS | BY(REDEEM)},
    {"op", NULL, BY_EVERY},
    {"quantity", read_quantity, BY_TAKERS | BY(CONFIRM) | BY(RESTOCK), BY(RESTOCK)},
    {"options", read_options, BY_TAKERS},
    {"registration", read_registration, BY_FOLLOWERS, BY_FOLLOWERS},
    {"reply_to", NULL, BY_EVERY, .outside_steps_only = true},
    {"deadline", read_deadline, BY_EVERY, .outside_steps_only = true},
    {"data", read_data, BY_TAKERS},
    {"min_quantity", read_min_quantity, BY_TAKERS},
    {"wait", read_wait, BY_TAKERS},
    {"seconds", read_seconds, BY(HOLD) | BY(EXTEND)},
    {"late", read_late, BY(CONFIRM)},
    {"keep", read_keep, BY(CANCEL)},
    {"code", read_code, BY_CODE_USERS, BY_CODE_USERS},
    {"codes", read_codes, BY(ADD_CODES), BY(ADD_CODES)},
    {"options", read_option_limits, BY(SET_EVENT)},
    {"producer", read_producer, BY(RESTOCK)},
    {"steps", NULL, BY(ALL), BY(ALL)},
};

/* Fields are numbered by their place in FIELDS, and terms follow on. */
enum {
    FIRST_TERM = COUNT_OF(FIELDS),
    FIELD_COUNT = FIRST_TERM + TERM_COUNT
};

/* -1 if the op has no such field. */
static int find_field(const char *name, Op op, bool is_step)
{
    for (int i = 0; i < FIRST_TERM; i++)
        if ((FIELDS[i].known_by & 1U << op) && strcmp(FIELDS[i].name, name) == 0)
            return is_step && FIELDS[i].outside_steps_only ? -1 : i;
    for (int i = 0; op == OP_SET_EVENT && i < TERM_COUNT; i++)
        if (strcmp(TERMS[i].name, name) == 0)
            return FIRST_TERM + i;
    return -1;
}

static const char *read_field(Arena *arena, int field, const cJSON *json, Request *request)
{
    if (field < FIRST_TERM)
        return FIELDS[field].read ? FIELDS[field].read(arena, json, request) : NULL;
    int term = field - FIRST_TERM;
    return read_term(arena, json, TERMS[term].kind, &request->change->terms.values[term]);
}

static void set_defaults(Arena *arena, Request *request)
{
    request->deadline_ms = NONE;
    request->wait = request->late = true;
    request->quantity = op_registers(request->op);
    if (request->op != OP_SET_EVENT)
        return;
    request->change = ARENA_NEW(arena, EventChange);
    for (int i = 0; i < TERM_COUNT; i++)
        request->change->terms.values[i] = UNSTATED;
}

static bool fail(Fault *fault, const char *field, const char *cause)
{
    *fault = (Fault){field, cause};
    return false;
}

static bool check_whole(const cJSON *const *seen, bool is_step, Request *request, Fault *fault)
{
    for (int i = 0; i < FIRST_TERM; i++)
        if ((FIELDS[i].required_by & 1U << request->op) && (!seen[i] || cJSON_IsNull(seen[i])))
            return fail(fault, FIELDS[i].name, "is required");
    if (request->min_quantity && request->min_quantity > request->quantity)
        return fail(fault, "min_quantity", "is more than quantity");
    if (request->min_quantity == request->quantity)
        request->min_quantity = 0;
    if (is_step)
        request->wait = false;
    return true;
}

bool fields_read(Arena *arena, const cJSON *object, bool is_step, Request *request, Fault *fault)
{
    const cJSON *seen[FIELD_COUNT] = {0};
    const cJSON *member;
    set_defaults(arena, request);
    cJSON_ArrayForEach (member, object) {
        int field = find_field(member->string, request->op, is_step);
        if (field < 0 && cJSON_IsNull(member))
            continue;
        if (field < 0)
            return fail(fault, member->string,
                        arena_format(arena, "is not a field of %s%s", op_name(request->op),
                                     is_step ? " as a step" : ""));
        if (seen[field])
            return fail(fault, member->string, "is repeated");
        seen[field] = member;
        const char *cause = cJSON_IsNull(member) ? NULL : read_field(arena, field, member, request);
        if (cause)
            return fail(fault, member->string, cause);
    }
    return check_whole(seen, is_step, request, fault);
}
