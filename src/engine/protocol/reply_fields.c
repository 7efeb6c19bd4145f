#include "protocol/reply_fields.h"

#define REFER(name) "{\"$ref\":\"#/$defs/" name "\"}"
#define ARRAY_OF(item) "{\"type\":\"array\",\"items\":" item "}"

#define TEXT "{\"type\":\"string\"}"
#define TEXT_OR_NULL "{\"type\":[\"string\",\"null\"]}"
#define NUMBER "{\"type\":\"integer\"}"
#define NUMBER_OR_NULL "{\"type\":[\"integer\",\"null\"]}"
#define TIME "{\"type\":\"string\",\"format\":\"date-time\"}"
#define ONLY_TRUE "{\"const\":true}"

#define ALWAYS(places) (places), (places)

const ReplyField REPLY_FIELDS[] = {
    {"id", TEXT_OR_NULL, IN_ANY_REPLY},
    {"event", TEXT, IN_ANY_REPLY | IN_NOTICE | IN_CHANGE,
     IN_REGISTRATION_REPLY | IN_EVENT_REPLY | IN_NOTICE | IN_CHANGE},
    {"status", REFER("status"), ALWAYS(IN_ANY_REPLY)},
    {"replayed", ONLY_TRUE, IN_ANY_REPLY},
    {"truncated", ONLY_TRUE, IN_ANY_REPLY},
    {"message", TEXT, IN_ANY_REPLY | IN_REJECTION, IN_REJECTION},
    {"field", TEXT, IN_ANY_REPLY},
    {"state", REFER("status"), IN_ANY_REPLY},
    {"option", TEXT, IN_ANY_REPLY},
    {"step", NUMBER, IN_ANY_REPLY},
    {"available", NUMBER_OR_NULL, IN_ANY_REPLY | IN_OPTION | IN_NOTICE | IN_CHANGE,
     IN_EVENT_REPLY | IN_OPTION | IN_NOTICE | IN_CHANGE},
    {"room", NUMBER_OR_NULL, IN_ANY_REPLY | IN_OPTION, IN_EVENT_REPLY | IN_OPTION},
    {"opens_at", TEXT_OR_NULL, IN_ANY_REPLY},
    {"max_per_user", NUMBER_OR_NULL, IN_ANY_REPLY},

    {"registration", TEXT, IN_REGISTRATION | IN_CHANGE, IN_REGISTRATION},
    {"order", TEXT, IN_REGISTRATION | IN_CHANGE, IN_ORDER_REPLY},
    {"line", TEXT, IN_REGISTRATION | IN_CHANGE},
    {"user", TEXT, IN_REGISTRATION},
    {"quantity", NUMBER, IN_REGISTRATION | IN_CHANGE, IN_REGISTRATION},
    {"options", ARRAY_OF(TEXT), IN_REGISTRATION | IN_CHANGE},
    {"data", "{}", IN_REGISTRATION},
    {"expires_at", TIME, IN_REGISTRATION},
    {"position", NUMBER, IN_REGISTRATION},
    {"priority", NUMBER, IN_REGISTRATION},
    {"wants", ARRAY_OF(TEXT), IN_REGISTRATION},
    {"codes", ARRAY_OF(TEXT), IN_REGISTRATION},
    {"seats", ARRAY_OF(TEXT), IN_REGISTRATION},
    {"redeemed", NUMBER, IN_REGISTRATION | IN_EVENT_REPLY, IN_EVENT_REPLY},
    {"redeemed_at", TIME, IN_REGISTRATION},
    {"code", TEXT, IN_REGISTRATION_REPLY},
    {"ticket", TEXT, IN_REGISTRATION_REPLY},
    {"registrations", ARRAY_OF(TEXT), IN_REGISTRATION_REPLY},
    {"most_together", NUMBER, IN_REGISTRATION_REPLY},

    {"options", "{\"type\":\"object\",\"additionalProperties\":" REFER("option") "}",
     ALWAYS(IN_EVENT_REPLY)},
    /* The setting, or in a refusal the seats that are in the way. */
    {"seats", "{\"anyOf\":[{\"type\":\"boolean\"}," ARRAY_OF(TEXT) "]}", IN_EVENT_REPLY},
    {"confirmed", NUMBER, ALWAYS(IN_EVENT_REPLY | IN_OPTION)},
    {"held", NUMBER, ALWAYS(IN_EVENT_REPLY | IN_OPTION)},
    {"waiting", NUMBER, ALWAYS(IN_EVENT_REPLY)},
    {"entered", NUMBER, ALWAYS(IN_EVENT_REPLY)},
    {"on_shelf", NUMBER_OR_NULL, ALWAYS(IN_EVENT_REPLY)},
    {"incoming", NUMBER, ALWAYS(IN_EVENT_REPLY)},
    {"short", NUMBER, IN_EVENT_REPLY},
    {"sale", "{\"enum\":[\"open\",\"not_open\",\"closed\",\"cancelled\"]}", ALWAYS(IN_EVENT_REPLY)},
    {"created", ONLY_TRUE, IN_EVENT_REPLY},
    {"last_change", NUMBER, ALWAYS(IN_EVENT_REPLY)},
    {"cancelled", ONLY_TRUE, IN_EVENT_REPLY},
    {"entries_digest", TEXT, IN_EVENT_REPLY},
    {"seed", TEXT, IN_EVENT_REPLY},
    {"added", NUMBER, IN_EVENT_REPLY},
    {"duplicates", NUMBER, IN_EVENT_REPLY},
    {"case_duplicates", NUMBER, IN_EVENT_REPLY},
    {"voided", NUMBER, IN_EVENT_REPLY},
    {"removed", NUMBER, IN_EVENT_REPLY},
    {"erased", NUMBER, IN_EVENT_REPLY},
    {"archived", NUMBER, IN_EVENT_REPLY},

    {"steps", ARRAY_OF(REFER("reply")), ALWAYS(IN_STEPS_REPLY)},
    {"lapsed", ARRAY_OF(NUMBER), IN_STEPS_REPLY},
    {"refused_steps", ARRAY_OF(NUMBER), IN_STEPS_REPLY},

    {"version", NUMBER, ALWAYS(IN_ORDER_REPLY)},
    {"lines", "{\"type\":\"object\",\"additionalProperties\":" REFER("order_line") "}",
     ALWAYS(IN_ORDER_REPLY)},
    {"refused_lines", ARRAY_OF(TEXT), IN_ORDER_REPLY},
    {"quantity", NUMBER, ALWAYS(IN_LINE)},
    {"redeemed", NUMBER, ALWAYS(IN_LINE)},
    {"coupon", ONLY_TRUE, IN_LINE},
    {"parts", ARRAY_OF(REFER("order_part")), ALWAYS(IN_LINE)},

    {"replies", ARRAY_OF(REFER("reply")), ALWAYS(IN_BATCH_REPLY)},

    {"type", "{\"enum\":[\"expired\",\"promoted\",\"cancelled\"]}", ALWAYS(IN_NOTICE)},
    {"type", "{\"enum\":[\"registration\",\"event\",\"code\"]}", ALWAYS(IN_CHANGE)},
    {"status", REFER("state"), IN_NOTICE | IN_CHANGE, IN_NOTICE},
    {"notice", TEXT, ALWAYS(IN_NOTICE)},
    {"at", TIME, ALWAYS(IN_NOTICE | IN_CHANGE | IN_REJECTION)},
    {"number", NUMBER, ALWAYS(IN_CHANGE)},
    {"cause", TEXT, ALWAYS(IN_CHANGE)},
    {"request", TEXT, IN_CHANGE},
    {"was", REFER("state"), IN_CHANGE},
    {"before", TIME, IN_CHANGE},
    {"sales", "{\"type\":\"boolean\"}", IN_CHANGE},
    {"reason", TEXT, ALWAYS(IN_REJECTION)},
    {0},
};
