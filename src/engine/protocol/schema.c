#include "protocol/schema.h"

#include "protocol/schema_replies.h"
#include "protocol/schema_requests.h"
#include "protocol/schema_text.h"
#include "rules/reply.h"

static void define_statuses(Buffer *out, const char *name, Status first, Status last)
{
    schema_open(out, name);
    json_raw(out, "enum", "[");
    for (Status status = first; status <= last; status++)
        schema_add_word(out, status_name(status));
    buffer_add(out, "]}");
}

void schema_add(Buffer *out)
{
    buffer_add_char(out, '{');
    json_text(out, "$schema", "https://json-schema.org/draft/2020-12/schema");
    json_text(out, "title", "headcount " HEADCOUNT_VERSION);
    json_text(out, "description", "A request or a reply, with each value in its plain spelling.");
    json_raw(out, "anyOf", "[");
    schema_add_reference(out, "request", "");
    schema_add_reference(out, "reply", "");
    buffer_add_char(out, ']');
    schema_open(out, "$defs");
    define_statuses(out, "state", (Status)STATE_CONFIRMED, (Status)STATE_ENTERED);
    define_statuses(out, "status", 0, STATUS_COUNT - 1);
    schema_define_requests(out);
    schema_define_replies(out);
    buffer_add(out, "}}");
}
