#include "protocol/schema_requests.h"

#include "protocol/scan.h"
#include "protocol/schema_text.h"
#include "rules/ops/ops.h"

static void add_range(Buffer *out, int64_t least, int64_t most)
{
    json_number(out, "minimum", least);
    json_number(out, "maximum", most);
}

static void add_integer(Buffer *out, int64_t least, int64_t most)
{
    json_text(out, "type", "integer");
    add_range(out, least, most);
}

static void add_lengths(Buffer *out, int64_t least, int64_t most)
{
    json_number(out, "minItems", least);
    json_number(out, "maxItems", most);
}

static void add_array_of(Buffer *out, const char *item)
{
    json_text(out, "type", "array");
    schema_open(out, "items");
    schema_refer(out, item, "");
    schema_close(out);
}

/* A list may be written as its only item. */
static void define_list(Buffer *out, const char *name, const char *item)
{
    schema_open(out, name);
    json_raw(out, "anyOf", "[");
    schema_add_reference(out, item, "");
    buffer_add(out, ",{");
    add_array_of(out, item);
    buffer_add(out, "}]}");
}

static void open_properties(Buffer *out)
{
    json_text(out, "type", "object");
    json_boolean(out, "additionalProperties", false);
    schema_open(out, "properties");
}

static void add_setting(Buffer *out, const EventSetting *setting)
{
    schema_open(out, setting->name);
    switch (setting->form) {
    case FORM_LIMIT:
        schema_refer(out, "limit", "");
        add_range(out, setting->least, MAX_CAPACITY);
        break;
    case FORM_NUMBER:
        add_integer(out, setting->least, setting->most);
        break;
    case FORM_TIME:
        schema_refer(out, "time", "");
        break;
    case FORM_BOOLEAN:
        json_text(out, "type", "boolean");
        break;
    case FORM_WORD:
        schema_add_enum(out, setting->words, COUNT_OF(setting->words));
    }
    schema_close(out);
}

static void add_settings(Buffer *out, const EventSetting *table, int count)
{
    for (int i = 0; i < count; i++)
        add_setting(out, &table[i]);
}

static void add_envelope_value(Buffer *out, const Field *field)
{
    if (field == &FIELDS[FIELD_STEPS]) {
        add_array_of(out, "step");
        add_lengths(out, 1, MAX_STEPS);
    } else if (field == &FIELDS[FIELD_LINES]) {
        schema_refer(out, "lines", "");
    } else if (field == &FIELDS[FIELD_LINE_QUANTITIES]) {
        schema_refer(out, "line_quantities", "");
    } else if (field == &FIELDS[FIELD_REPLY_TO]) {
        json_text(out, "type", "string");
    } else {
        schema_refer(out, "name", "");
    }
}

static const char *guard_name(const Field *field)
{
    if (field == &FIELDS[FIELD_ORDER_ONLY_IF])
        return "order_only_if";
    return field == &FIELDS[FIELD_ONLY_IF] ? "only_if" : "event_only_if";
}

static void add_value(Buffer *out, const Field *field)
{
    switch (field->kind) {
    case KIND_ENVELOPE:
        add_envelope_value(out, field);
        break;
    case KIND_NAME:
    case KIND_SPELLED:
        schema_refer(out, "name", "");
        break;
    case KIND_INTEGER:
        add_integer(out, field->least, field->most);
        break;
    case KIND_TIME:
        schema_refer(out, "time", "");
        break;
    case KIND_FALSE_BY_DEFAULT:
    case KIND_TRUE_BY_DEFAULT:
        json_text(out, "type", "boolean");
        break;
    case KIND_NAME_SET:
    case KIND_NAME_LIST:
    case KIND_SPELLED_LIST:
        schema_refer(out, "names", "");
        add_lengths(out, field->least, field->most);
        break;
    case KIND_ONLY_IF:
        schema_refer(out, guard_name(field), "");
        break;
    case KIND_STATES:
        schema_refer(out, "states", "");
        json_number(out, "minItems", 1);
        break;
    case KIND_OVERRIDE:
        schema_refer(out, "override", "");
        break;
    case KIND_OPTION_CHANGES:
        schema_refer(out, "option_changes", "");
        break;
    case KIND_DATA:
    case KIND_SETTINGS:
        break;
    }
}

/* `set` has a bit for each line of `table`. */
static void add_fields(Buffer *out, const Field *table, FieldSet set)
{
    for (; set; set &= set - 1) {
        const Field *field = &table[fields_first(set)];
        schema_open(out, field->name);
        add_value(out, field);
        schema_close(out);
    }
}

static void define_simple_values(Buffer *out)
{
    schema_open(out, "name");
    json_raw(out, "type", "[\"string\",\"integer\"]");
    json_number(out, "minLength", 1);
    json_number(out, "maxLength", MAX_NAME_BYTES);
    schema_close(out);
    define_list(out, "names", "name");
    define_list(out, "states", "state");
    json_raw(out, "limit", "{\"anyOf\":[{\"type\":\"integer\"},{\"const\":\"unlimited\"}]}");
    schema_open(out, "time");
    json_text(out, "description", "RFC 3339, or Unix seconds. \"never\" clears a setting.");
    json_raw(out, "type", "[\"string\",\"number\"]");
    schema_close(out);

    size_t rule_count = 0;
    while (OVERRIDE_NAMES[rule_count])
        rule_count++;
    schema_open(out, "rule");
    schema_add_enum(out, OVERRIDE_NAMES, rule_count);
    schema_close(out);
    define_list(out, "override", "rule");
}

static void define_guards(Buffer *out)
{
    for (const Field *field = FIELDS; field < FIELDS + FIELD_COUNT; field++) {
        if (field->kind != KIND_ONLY_IF)
            continue;
        schema_open(out, guard_name(field));
        open_properties(out);
        add_fields(out, CONDITIONS, field->conditions);
        buffer_add(out, "}}");
    }
}

static void define_options(Buffer *out)
{
    schema_open(out, "option_settings");
    open_properties(out);
    add_settings(out, OPTION_SETTINGS, OPTION_SETTING_COUNT);
    buffer_add(out, "}}");

    schema_open(out, "option_changes");
    json_text(out, "type", "object");
    json_number(out, "maxProperties", MAX_EVENT_OPTIONS);
    json_raw(out, "additionalProperties", "{\"anyOf\":[");
    schema_add_reference(out, "limit", "");
    schema_add_reference(out, "option_settings", "");
    buffer_add(out, "]}}");
}

static void define_lines(Buffer *out)
{
    schema_open(out, "line");
    open_properties(out);
    add_fields(out, FIELDS, op_rules(OP_ORDER_LINE)->fields);
    buffer_add(out, "}}");

    schema_open(out, "lines");
    json_text(out, "type", "object");
    schema_open(out, "additionalProperties");
    schema_refer(out, "line", "");
    buffer_add(out, "}}");

    schema_open(out, "line_quantities");
    json_text(out, "type", "object");
    json_number(out, "minProperties", 1);
    schema_open(out, "additionalProperties");
    add_integer(out, 1, MAX_QUANTITY);
    buffer_add(out, "}}");
}

static void define_op(Buffer *out, Op op, bool is_step)
{
    FieldSet fields = op_fields(op, is_step);
    schema_define(out, op_name(op), is_step ? "_step" : "_request");
    open_properties(out);
    schema_open(out, "op");
    json_text(out, "const", op_name(op));
    schema_close(out);
    add_fields(out, FIELDS, fields & ~(FIELD(OP) | FIELD(SETTINGS)));
    if (fields & FIELD(SETTINGS))
        add_settings(out, EVENT_SETTINGS, EVENT_SETTING_COUNT);
    schema_close(out);

    FieldSet required = op_rules(op)->required | (fields & (FIELD(ID) | FIELD(EVENT))) |
                        (op == OP_REGISTER ? 0 : FIELD(OP));
    json_raw(out, "required", "[");
    for (; required; required &= required - 1)
        schema_add_word(out, FIELDS[fields_first(required)].name);
    buffer_add(out, "]}");
}

/* Each op, and then under `name` the choice among them. */
static void define_ops(Buffer *out, const char *name, bool are_steps)
{
    for (Op op = 0; op < OP_UNKNOWN; op++)
        if (!are_steps || op_is_step(op))
            define_op(out, op, are_steps);
    schema_open(out, name);
    json_raw(out, "anyOf", "[");
    for (Op op = 0; op < OP_UNKNOWN; op++)
        if (!are_steps || op_is_step(op))
            schema_add_reference(out, op_name(op), are_steps ? "_step" : "_request");
    buffer_add(out, "]}");
}

static void define_batch(Buffer *out)
{
    schema_open(out, "batch_request");
    open_properties(out);
    json_raw(out, "op", "{\"const\":\"batch\"}");
    add_fields(out, FIELDS, FIELD(ID) | FIELD(REPLY_TO));
    schema_open(out, "requests");
    json_text(out, "type", "array");
    add_lengths(out, 1, MAX_BATCH_REQUESTS);
    schema_open(out, "items");
    schema_refer(out, "single_request", "");
    json_raw(out, "not", "{\"required\":[\"reply_to\"]}");
    buffer_add(out, "}}}");
    json_raw(out, "required", "[\"id\",\"op\",\"requests\"]");
    schema_close(out);
}

void schema_define_requests(Buffer *out)
{
    define_simple_values(out);
    define_guards(out);
    define_options(out);
    define_lines(out);
    define_ops(out, "step", true);
    define_ops(out, "single_request", false);
    define_batch(out);
    schema_open(out, "request");
    json_raw(out, "anyOf", "[");
    schema_add_reference(out, "single_request", "");
    schema_add_reference(out, "batch_request", "");
    buffer_add(out, "]}");
}
