#include "rules/fields.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): a member designator takes none. */
#define COMMON(member) false, offsetof(Request, member)
#define RARE(member) true, offsetof(RareFields, member)
#define IN_ONLY_IF(member) false, offsetof(OnlyIf, member)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Two fields may share a name or a tag if no op has both. */
const Field FIELDS[FIELD_COUNT] = {
    [FIELD_ID] = {"id"},
    [FIELD_OP] = {"op"},
    [FIELD_EVENT] = {"event", KIND_NAME, 'e', COMMON(event)},
    [FIELD_REGISTRATION] = {"registration", KIND_NAME, 'r', COMMON(registration)},
    [FIELD_PRODUCER] = {"producer", KIND_NAME, 'p', RARE(producer)},
    [FIELD_USER] = {"user", KIND_SPELLED, 'u', COMMON(user)},
    [FIELD_CODE] = {"code", KIND_SPELLED, 'c', COMMON(code)},
    [FIELD_QUANTITY] = {"quantity", KIND_INTEGER, 'q', COMMON(quantity), 1, MAX_QUANTITY},
    [FIELD_SUPPLY] = {"quantity", KIND_INTEGER, 'q', RARE(supply), -MAX_QUANTITY, MAX_QUANTITY},
    [FIELD_MIN_QUANTITY] = {"min_quantity", KIND_INTEGER, 'm', COMMON(min_quantity), 1,
                            MAX_QUANTITY},
    [FIELD_SECONDS] = {"seconds", KIND_INTEGER, 's', COMMON(seconds), 1, MAX_SECONDS},
    [FIELD_KEEP] = {"keep", KIND_INTEGER, 'k', COMMON(keep), 0, MAX_QUANTITY},
    [FIELD_WAIT] = {"wait", KIND_TRUE_BY_DEFAULT, 'w', COMMON(never_waits)},
    [FIELD_LATE] = {"late", KIND_TRUE_BY_DEFAULT, 'l', COMMON(never_late)},
    [FIELD_DATA] = {"data", KIND_DATA, 'd', COMMON(data)},
    [FIELD_OPTIONS] = {"options", KIND_NAME_SET, 'o', COMMON(options), 0, MAX_REQUEST_OPTIONS},
    [FIELD_CODES] = {"codes", KIND_SPELLED_LIST, 'C', RARE(codes), 1, MAX_ADDED_CODES},
    [FIELD_SETTINGS] = {"", KIND_SETTINGS, 't', RARE(settings)},
    [FIELD_OPTION_CHANGES] = {"options", KIND_OPTION_CHANGES, 'O', RARE(option_changes)},
    [FIELD_REPLY_TO] = {"reply_to"},
    [FIELD_DEADLINE] = {"deadline", KIND_TIME, 0, COMMON(deadline_ms)},
    [FIELD_STEPS] = {"steps"},
    [FIELD_NEW_OPTIONS] = {"options", KIND_NAME_SET, 'N', COMMON(options), 0, MAX_REQUEST_OPTIONS,
                           .has_no_default = true},
    [FIELD_WISH] = {"wait", KIND_FALSE_BY_DEFAULT, 'W', COMMON(wishes)},
    [FIELD_ONLY_IF] = {"only_if", KIND_ONLY_IF, 'i', RARE(only_if),
                       .conditions = CONDITION(STATE) | CONDITION(USER) | CONDITION(QUANTITY) |
                                     CONDITION(REDEEMED) | CONDITION(OPTIONS) | CONDITION(DATA)},
    [FIELD_OVERRIDE] = {"override", KIND_OVERRIDE, 'v', COMMON(overrides)},
    [FIELD_ON_HAND] = {"on_hand", KIND_INTEGER, 'h', RARE(on_hand), 0, MAX_CAPACITY,
                       .has_no_default = true},
    [FIELD_ONLY_FREE] = {"only_free", KIND_FALSE_BY_DEFAULT, 'f', RARE(only_free)},
    [FIELD_CREATE] = {"create", KIND_TRUE_BY_DEFAULT, 'n', RARE(never_creates)},
    [FIELD_REUSE] = {"reuse", KIND_FALSE_BY_DEFAULT, 'U', RARE(reuses)},
    [FIELD_REPLACE_CODES] = {"replace_codes", KIND_SPELLED_LIST, 'R', RARE(codes), 1,
                             MAX_POOL_QUANTITY},
    [FIELD_EXPIRES_AT] = {"expires_at", KIND_TIME, 'x', RARE(expires_ms), .has_no_default = true},
    [FIELD_FORCE] = {"force", KIND_FALSE_BY_DEFAULT, 'F', RARE(forces)},
    [FIELD_CANCEL] = {"cancel", KIND_FALSE_BY_DEFAULT, 'X', RARE(cancels)},
    [FIELD_REMOVE_OPTIONS] = {"remove_options", KIND_NAME_SET, 'M', RARE(removed_options), 0,
                              MAX_EVENT_OPTIONS},
    [FIELD_PRIORITY] = {"priority", KIND_INTEGER, 'P', COMMON(priority), 0, MAX_PRIORITY},
    [FIELD_SEED] = {"seed", KIND_NAME, 'D', RARE(seed)},
    [FIELD_SEATS] = {"seats", KIND_NAME_SET, 'S', RARE(seats), 1, MAX_RUN_SEATS},
    [FIELD_TOGETHER] = {"together", KIND_TRUE_BY_DEFAULT, 'g', COMMON(sits_apart)},
    [FIELD_ROW] = {"row", KIND_NAME, 'A', RARE(row)},
    [FIELD_LABELS] = {"labels", KIND_NAME_LIST, 'L', RARE(labels), 1, MAX_RUN_SEATS},
    [FIELD_FROM] = {"from", KIND_INTEGER, '<', RARE(from), 0, MAX_QUANTITY, .has_no_default = true},
    [FIELD_TO] = {"to", KIND_INTEGER, '>', RARE(to), 0, MAX_QUANTITY, .has_no_default = true},
    [FIELD_OPTION] = {"option", KIND_NAME, 'K', RARE(option)},
    [FIELD_BLOCKED] = {"blocked", KIND_TRUE_BY_DEFAULT, 'b', RARE(unblocks)},
    [FIELD_NEW_TOGETHER] = {"together", KIND_TRUE_BY_DEFAULT, 'G', COMMON(sits_apart),
                            .has_no_default = true},
    [FIELD_WITHDRAW] = {"withdraw", KIND_FALSE_BY_DEFAULT, 'Y', RARE(withdraws)},
    [FIELD_AFTER] = {"after", KIND_NAME, '^', RARE(after)},
    [FIELD_ADD] = {"add", KIND_INTEGER, '+', RARE(added), 1, MAX_QUANTITY},
    [FIELD_ON_SHELF] = {"on_shelf", KIND_INTEGER, 'H', RARE(on_shelf), 0, MAX_CAPACITY,
                        .has_no_default = true},
    [FIELD_SKIP_UNCHANGED] = {"skip_unchanged", KIND_FALSE_BY_DEFAULT, '~', RARE(skips_unchanged)},
    [FIELD_EVENT_ONLY_IF] = {"only_if", KIND_ONLY_IF, 'i', RARE(only_if),
                             .conditions = CONDITION(LAST_CHANGE) | CONDITION(CAPACITY)},
    [FIELD_BEFORE] = {"before", KIND_TIME, 'B', RARE(before_ms), .has_no_default = true},
    [FIELD_SALES] = {"sales", KIND_FALSE_BY_DEFAULT, '$', RARE(takes_sales)},
    [FIELD_RETURNED] = {"returned", KIND_FALSE_BY_DEFAULT, '\x90', RARE(is_returned),
                        .has_no_default = true},
    [FIELD_WAS_ON_SHELF] = {"was_on_shelf", KIND_INTEGER, '\x91', RARE(was_on_shelf), -MAX_CAPACITY,
                            MAX_CAPACITY, .has_no_default = true},
    [FIELD_INCOMING] = {"incoming", KIND_INTEGER, '\x92', RARE(incoming), -MAX_QUANTITY,
                        MAX_QUANTITY},
    [FIELD_ARRIVED] = {"arrived", KIND_INTEGER, '\x93', RARE(arrived), 1, MAX_QUANTITY},
    [FIELD_DRY_RUN] = {"dry_run", KIND_FALSE_BY_DEFAULT, 0, COMMON(is_dry_run)},
    [FIELD_TICKET] = {"ticket", KIND_SPELLED, '\x80', RARE(ticket)},
    [FIELD_NEW_TICKET] = {"new_ticket", KIND_FALSE_BY_DEFAULT, '\x81', RARE(renews_ticket)},
    [FIELD_REVIVE] = {"revive", KIND_FALSE_BY_DEFAULT, '\x82', RARE(revives)},
    [FIELD_ORDER] = {"order", KIND_NAME, '\xb0', COMMON(order)},
    [FIELD_LINES] = {"lines"},
    [FIELD_LINE_QUANTITIES] = {"lines"},
    [FIELD_VERSION] = {"version", KIND_INTEGER, '\xb1', RARE(version), 1, MAX_LAST_CHANGE},
    [FIELD_ORDER_ONLY_IF] = {"only_if", KIND_ONLY_IF, 'i', RARE(only_if),
                             .conditions = CONDITION(STATE) | CONDITION(VERSION) |
                                           CONDITION(QUANTITY) | CONDITION(REDEEMED)},
    [FIELD_EVENTS] = {"events", KIND_NAME_LIST, '\xb2', COMMON(events), 1, MAX_ORDER_PARTS},
    [FIELD_LINE_QUANTITY] = {"quantity", KIND_INTEGER, 'q', COMMON(quantity), 0, MAX_QUANTITY},
    [FIELD_COUPON] = {"coupon", KIND_FALSE_BY_DEFAULT, '\xb3', RARE(is_coupon)},
};

/* A condition's tag goes into the same fingerprint as the fields' tags, so it must differ from them
 * all. */
const Field CONDITIONS[CONDITION_COUNT] = {
    [CONDITION_STATE] = {"state", KIND_STATES, 'i', IN_ONLY_IF(states)},
    [CONDITION_USER] = {"user", KIND_SPELLED, 'I', IN_ONLY_IF(user)},
    [CONDITION_QUANTITY] = {"quantity", KIND_INTEGER, '1', IN_ONLY_IF(quantity), 1, MAX_QUANTITY},
    [CONDITION_REDEEMED] = {"redeemed", KIND_INTEGER, '2', IN_ONLY_IF(redeemed), 0, MAX_QUANTITY,
                            .has_no_default = true},
    [CONDITION_OPTIONS] = {"options", KIND_NAME_SET, '3', IN_ONLY_IF(options), 0,
                           MAX_REQUEST_OPTIONS, .has_no_default = true},
    [CONDITION_LAST_CHANGE] = {"last_change", KIND_INTEGER, '4', IN_ONLY_IF(last_change), 0,
                               MAX_LAST_CHANGE, .has_no_default = true},
    [CONDITION_VERSION] = {"version", KIND_INTEGER, '\xb4', IN_ONLY_IF(version), 0, MAX_LAST_CHANGE,
                           .has_no_default = true},
    [CONDITION_DATA] = {"data", KIND_DATA, '\xa0', IN_ONLY_IF(data)},
    [CONDITION_CAPACITY] = {"capacity", KIND_INTEGER, '\xa1', IN_ONLY_IF(capacity), 0, MAX_CAPACITY,
                            .has_no_default = true},
};

const char *const OVERRIDE_NAMES[] = {"window", "line", "user_limit", "lone_seats", NULL};

/* These may have a value that the request did not state. */
#define IMPLIED_FIELDS (FIELD(QUANTITY) | FIELD(WAIT) | FIELD(SETTINGS))

/* Each value is tagged and left out when absent, so a new field changes no old fingerprint. */
static void add_text(Buffer *meaning, char tag, const char *text)
{
    if (!text)
        return;
    buffer_add_char(meaning, tag);
    buffer_add_bytes(meaning, text, strlen(text) + 1);
}

static void add_number(Buffer *meaning, char tag, int64_t number)
{
    if (!number)
        return;
    buffer_add_char(meaning, tag);
    buffer_add_number(meaning, number);
    buffer_add_char(meaning, '\0');
}

static void add_settings(Buffer *meaning, const EventSetting *table, const int64_t *values,
                         int first, int count)
{
    for (int i = first; i < count; i++) {
        if (values[i] != UNSTATED) {
            add_text(meaning, 't', table[i].name);
            add_number(meaning, '=', values[i]);
        }
    }
}

static void add_option_changes(Buffer *meaning, char tag, List changes)
{
    EACH (const OptionChange, change, changes) {
        add_text(meaning, tag, change->name);
        add_number(meaning, '=', change->settings.capacity);
        add_settings(meaning, OPTION_SETTINGS, change->settings.values, 1, OPTION_SETTING_COUNT);
    }
}

static const char *key_of(const Spelled *text, bool is_case_sensitive)
{
    return is_case_sensitive ? text->spelling : text->folded;
}

static void add_field(Buffer *meaning, const Field *field, const void *member,
                      bool is_case_sensitive)
{
    const EventSettings *const *settings = member;
    if (field->has_no_default)
        add_text(meaning, field->tag, "");
    switch (field->kind) {
    case KIND_NAME:
        add_text(meaning, field->tag, *(const char *const *)member);
        break;
    case KIND_SPELLED:
        add_text(meaning, field->tag, key_of(member, is_case_sensitive));
        break;
    case KIND_FALSE_BY_DEFAULT:
    case KIND_TRUE_BY_DEFAULT:
        add_number(meaning, field->tag, *(const bool *)member);
        break;
    case KIND_NAME_SET:
    case KIND_NAME_LIST:
        EACH (const char, name, *(const List *)member)
            add_text(meaning, field->tag, name);
        break;
    case KIND_SPELLED_LIST:
        EACH (const Spelled, text, *(const List *)member)
            add_text(meaning, field->tag, key_of(text, is_case_sensitive));
        break;
    case KIND_DATA:
        add_number(meaning, field->tag, (int64_t)((const Data *)member)->hash);
        break;
    case KIND_SETTINGS:
        if (*settings)
            add_settings(meaning, EVENT_SETTINGS, (*settings)->values, 0, EVENT_SETTING_COUNT);
        break;
    case KIND_OPTION_CHANGES:
        add_option_changes(meaning, field->tag, *(const List *)member);
        break;
    default:
        add_number(meaning, field->tag, *(const int64_t *)member);
    }
}

static void add_conditions(Buffer *meaning, const OnlyIf *only_if, bool is_case_sensitive)
{
    for (uint64_t rest = only_if->stated; rest; rest &= rest - 1) {
        const Field *condition = &CONDITIONS[__builtin_ctzll(rest)];
        add_field(meaning, condition, (const char *)only_if + condition->offset, is_case_sensitive);
    }
}

void fields_add_meaning(Buffer *meaning, const Request *leaf, const char *op_name,
                        bool is_case_sensitive)
{
    add_text(meaning, '!', op_name);
    for (FieldSet rest = leaf->stated | IMPLIED_FIELDS; rest; rest &= rest - 1) {
        const Field *field = &FIELDS[fields_first(rest)];
        if (field->kind == KIND_ONLY_IF)
            add_conditions(meaning, field_member(field, leaf), is_case_sensitive);
        else if (field->tag)
            add_field(meaning, field, field_member(field, leaf), is_case_sensitive);
    }
}
