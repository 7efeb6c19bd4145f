#include "protocol/read_lines.h"

#include "protocol/read_fields.h"
#include "protocol/value.h"
#include "rules/ops/op.h"

/* One request may remove every line of an order, and add as many others. */
#define MOST_LINES (2 * MAX_ORDER_PARTS)

static int compare_members(const void *a, const void *b)
{
    return strcmp((*(const cJSON *const *)a)->string, (*(const cJSON *const *)b)->string);
}

static Fault add_events(Arena *arena, Request *request, Request *line)
{
    if (line->event)
        list_append(&line->events, arena, line->event);
    if (request->events.count + line->events.count > MAX_ORDER_PARTS)
        return (Fault){"lines", TOO_MANY_PARTS_TEXT};
    EACH (const char, event, line->events) {
        for (uint32_t i = 0; i < event_index; i++)
            if (strcmp(line->events.items[i], event) == 0)
                return (Fault){"events", "names an event twice"};
        list_append(&request->events, arena, event);
    }
    return no_fault();
}

static Fault read_wanted_line(Arena *arena, const cJSON *json, Request *request, Request *line)
{
    if (!cJSON_IsObject(json))
        return (Fault){"lines", "must have an object for each line"};
    Fault fault = read_fields(arena, json, true, line);
    return fault.field || !line->quantity ? fault : add_events(arena, request, line);
}

static Fault read_line(Arena *arena, const cJSON *json, Request *request)
{
    const Request *previous = list_last(request->steps);
    if (previous && strcmp(previous->line, json->string) == 0)
        return (Fault){"lines", "has this line twice"};
    Request *line = ARENA_NEW(arena, Request);
    list_append(&request->steps, arena, line);
    *line = (Request){OP_ORDER_LINE, .line = arena_copy_text(arena, json->string),
                      .number = (uint16_t)request->steps.count};
    if (request->stated & FIELD(LINES))
        return read_wanted_line(arena, json, request, line);
    const char *cause = value_integer(arena, json, 1, MAX_QUANTITY, &line->quantity);
    return cause ? (Fault){"lines", arena_format(arena, "has a quantity that %s", cause)}
                 : no_fault();
}

static Fault list_members(Arena *arena, const cJSON *lines, List *members)
{
    if (!value_is_object(lines))
        return (Fault){"lines", "must be an object that has each line under its name"};
    const cJSON *member;
    cJSON_ArrayForEach (member, lines) {
        const char *cause = value_check_name(span_of(member->string));
        if (cause)
            return (Fault){"lines", arena_format(arena, "has a name that %s", cause)};
        if (!cJSON_IsNull(member))
            list_append(members, arena, member);
        if (members->count > MOST_LINES)
            return (Fault){"lines", TOO_MANY_PARTS_TEXT};
    }
    list_sort(members, compare_members);
    return no_fault();
}

Fault read_lines(Arena *arena, const cJSON *lines, Request *request, const char **line)
{
    List members = {0};
    Fault fault = list_members(arena, lines, &members);
    *line = NULL;
    /* An empty map must not mean "all", or a refund of nothing would refund everything. */
    if (!fault.field && !members.count && !(request->stated & (FIELD(SECONDS) | FIELD(USER))))
        return (Fault){"lines", "is empty"};
    EACH (const cJSON, member, fault.field ? (List){0} : members) {
        fault = read_line(arena, member, request);
        if (fault.field) {
            *line = arena_copy_text(arena, member->string);
            break;
        }
    }
    return fault;
}
