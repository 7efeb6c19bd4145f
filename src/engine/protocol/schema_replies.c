#include "protocol/schema_replies.h"

#include "protocol/reply_fields.h"
#include "protocol/schema_text.h"
#include "rules/ops/ops.h"

#define ABOUT_REGISTRATION (IN_ANY_REPLY | IN_REGISTRATION | IN_REGISTRATION_REPLY)
#define ABOUT_EVENT (IN_ANY_REPLY | IN_EVENT_REPLY)

/* One sort of object. Its certain fields are those of `certain_places`. */
typedef struct {
    const char *name;
    unsigned places, certain_places;
    const EventSetting *settings;
    int setting_count;
} Shape;

static const Shape SHAPES[] = {
    {"registration_reply", ABOUT_REGISTRATION, ABOUT_REGISTRATION},
    {"code_reply", ABOUT_REGISTRATION, IN_ANY_REPLY},
    {"event_reply", ABOUT_EVENT, ABOUT_EVENT, EVENT_SETTINGS, EVENT_SETTING_COUNT},
    {"operation_reply", ABOUT_EVENT, IN_ANY_REPLY, EVENT_SETTINGS, EVENT_SETTING_COUNT},
    /* The refusal of a request with steps is one step's, so it can have a registration's fields. */
    {"steps_reply", ABOUT_REGISTRATION | IN_STEPS_REPLY, IN_ANY_REPLY | IN_STEPS_REPLY},
    /* A refusal is that of a line. */
    {"order_reply", ABOUT_REGISTRATION | IN_ORDER_REPLY, IN_ANY_REPLY | IN_ORDER_REPLY},
    {"order_line", IN_LINE, IN_LINE},
    {"order_part", ABOUT_REGISTRATION, IN_ANY_REPLY | IN_REGISTRATION_REPLY},
    {"batch_reply", IN_ANY_REPLY | IN_BATCH_REPLY, IN_ANY_REPLY | IN_BATCH_REPLY},
    {"common_reply", IN_ANY_REPLY, IN_ANY_REPLY},
    {"registration", IN_REGISTRATION},
    {"option", IN_OPTION, IN_OPTION, OPTION_SETTINGS, OPTION_SETTING_COUNT},
    {"notice", IN_REGISTRATION | IN_NOTICE, IN_REGISTRATION | IN_NOTICE},
    {"change", IN_CHANGE, IN_CHANGE},
    {"rejection", IN_REJECTION, IN_REJECTION},
};

static const char *shape_of_op(Op id)
{
    const OpRules *op = op_rules(id);
    if (op_has_steps(op))
        return "steps_reply";
    if (op->decide_order)
        return "order_reply";
    if (op->fields & FIELD(CODE) && !(op->fields & FIELD(WAIT)))
        return "code_reply";
    if (op->fields & (FIELD(REGISTRATION) | FIELD(WAIT)))
        return "registration_reply";
    return op->flags & OP_IS_LONG || id == OP_DELETE_EVENT ? "operation_reply" : "event_reply";
}

static bool has_field(const Shape *shape, const char *name)
{
    for (const ReplyField *field = REPLY_FIELDS; field->name; field++)
        if (field->places & shape->places && strcmp(field->name, name) == 0)
            return true;
    return false;
}

static void add_setting(Buffer *out, const EventSetting *setting)
{
    static const char *const TYPES[] = {
        [FORM_LIMIT] = "[\"integer\",\"null\"]",
        [FORM_NUMBER] = "\"integer\"",
        [FORM_TIME] = "[\"string\",\"null\"]",
        [FORM_BOOLEAN] = "\"boolean\"",
    };
    schema_open(out, setting->name);
    if (setting->form == FORM_WORD)
        schema_add_enum(out, setting->words, COUNT_OF(setting->words));
    else
        json_raw(out, "type", TYPES[setting->form]);
    schema_close(out);
}

static void add_properties(Buffer *out, const Shape *shape)
{
    schema_open(out, "properties");
    for (const ReplyField *field = REPLY_FIELDS; field->name; field++)
        if (field->places & shape->places)
            json_raw(out, field->name, field->schema);
    for (int i = 0; i < shape->setting_count; i++)
        if (!has_field(shape, shape->settings[i].name))
            add_setting(out, &shape->settings[i]);
    schema_close(out);
}

static void add_required(Buffer *out, const Shape *shape)
{
    json_raw(out, "required", "[");
    for (const ReplyField *field = REPLY_FIELDS; field->name; field++)
        if (field->certain_places & shape->certain_places)
            schema_add_word(out, field->name);
    for (int i = 0; i < shape->setting_count && shape->certain_places == shape->places; i++)
        schema_add_word(out, shape->settings[i].name);
    buffer_add_char(out, ']');
}

static void define_shape(Buffer *out, const Shape *shape)
{
    bool is_reply = shape->places & IN_ANY_REPLY;
    schema_open(out, shape->name);
    json_text(out, "type", "object");
    add_properties(out, shape);
    if (is_reply) {
        json_raw(out, "required", "[\"status\"]");
        json_raw(out, "if",
                 "{\"anyOf\":[{\"required\":[\"message\"]},"
                 "{\"properties\":{\"status\":{\"const\":\"passed_on\"}}}]}");
        schema_open(out, "else");
    }
    add_required(out, shape);
    buffer_add(out, is_reply ? "}}" : "}");
}

void schema_define_replies(Buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++)
        define_shape(out, &SHAPES[i]);
    for (Op op = 0; op < OP_UNKNOWN; op++) {
        schema_define(out, op_name(op), "_reply");
        schema_refer(out, shape_of_op(op), "");
        schema_close(out);
    }
    /* The shapes that promise the fewest fields cover the others. */
    schema_open(out, "reply");
    json_raw(out, "anyOf", "[");
    schema_add_reference(out, "code_reply", "");
    schema_add_reference(out, "operation_reply", "");
    schema_add_reference(out, "steps_reply", "");
    schema_add_reference(out, "order_reply", "");
    schema_add_reference(out, "batch_reply", "");
    buffer_add(out, "]}");
}
