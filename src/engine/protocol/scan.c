#include "protocol/scan.h"

#include <ctype.h>
#include <stdlib.h>

#include "rules/limits.h"

/* Each level of steps is an array and an object around the data. */
#define DEEPEST (MAX_DATA_DEPTH + 2 * MAX_LEVELS + 2)
#define MOST_VALUES ((MAX_STEPS + 8) * MAX_DATA_BYTES / 2)

typedef struct {
    const char *at;
    const char *end;
    char *out; /* The copy is never longer than the original. */
    size_t depth;
    size_t values;
    bool is_cut;
    Arena *arena;
    List *requests; /* NULL if a batch's requests are to stay in the copy. */
} Scan;

/* Each of these returns false at a mistake, and leaves `at` there. */
typedef bool Scanner(Scan *scan);

static int peek(const Scan *scan)
{
    return scan->at < scan->end ? (uint8_t)*scan->at : -1;
}

static void copy(Scan *scan, size_t length)
{
    for (; length; length--)
        *scan->out++ = *scan->at++;
}

static void replace(Scan *scan, size_t length, char mark)
{
    scan->at += length;
    *scan->out++ = mark;
}

/* The value of a \uXXXX at `at`, or -1. */
static long unicode_escape(const Scan *scan, const char *at)
{
    if (scan->end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    char digits[5] = {at[2], at[3], at[4], at[5]};
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static bool is_low_surrogate(long unit)
{
    return unit >= 0xDC00 && unit <= 0xDFFF;
}

static bool scan_escape(Scan *scan)
{
    if (scan->end - scan->at < 2 || !scan->at[1])
        return false;
    if (strchr("\"\\/bfnrt", scan->at[1])) {
        copy(scan, 2);
        return true;
    }
    long unit = unicode_escape(scan, scan->at);
    bool is_high = unit >= 0xD800 && unit <= 0xDBFF;
    if (unit < 0)
        return false;
    if (unit == 0) {
        replace(scan, 6, MARK_NUL[0]);
        replace(scan, 0, MARK_NUL[1]);
    } else if (is_high && is_low_surrogate(unicode_escape(scan, scan->at + 6))) {
        copy(scan, 12);
    } else if (is_high || is_low_surrogate(unit)) {
        replace(scan, 6, MARK_NOT_UNICODE);
    } else {
        copy(scan, 6);
    }
    return true;
}

static bool scan_string(Scan *scan)
{
    copy(scan, 1);
    for (int byte; (byte = peek(scan)) != '"';) {
        if (byte < 0)
            return false;
        if (byte < ' ')
            replace(scan, 1, MARK_RAW_CONTROL);
        else if (byte == (uint8_t)MARK_NUL[0] || byte == (uint8_t)MARK_RAW_CONTROL)
            replace(scan, 1, MARK_NOT_UNICODE);
        else if (byte != '\\')
            copy(scan, 1);
        else if (!scan_escape(scan))
            return false;
    }
    copy(scan, 1);
    return true;
}

static bool copy_if(Scan *scan, const char *choices)
{
    bool found = peek(scan) > 0 && strchr(choices, peek(scan));
    copy(scan, found);
    return found;
}

static bool scan_digits(Scan *scan)
{
    const char *start = scan->at;
    while (isdigit(peek(scan)))
        copy(scan, 1);
    return scan->at > start;
}

static bool scan_number(Scan *scan)
{
    copy_if(scan, "-");
    if (copy_if(scan, "0") ? isdigit(peek(scan)) : !scan_digits(scan))
        return false;
    if (copy_if(scan, ".") && !scan_digits(scan))
        return false;
    if (!copy_if(scan, "eE"))
        return true;
    copy_if(scan, "+-");
    return scan_digits(scan);
}

/* Moves to the bracket that closes the container that the scan is in, and copies nothing. */
static bool drop_rest_of_container(Scan *scan)
{
    char *out = scan->out;
    scan->is_cut = true;
    for (size_t depth = 1; scan->at < scan->end; scan->out = out) {
        int byte = peek(scan);
        depth += (size_t)(byte == '[' || byte == '{') - (size_t)(byte == ']' || byte == '}');
        if (!depth)
            return true;
        if (byte != '"')
            scan->at++;
        else if (!scan_string(scan))
            return false;
    }
    return false;
}

static bool is_space(int byte)
{
    return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r';
}

static void skip_spaces(Scan *scan)
{
    while (is_space(peek(scan)))
        scan->at++;
}

static bool scan_mark(Scan *scan, char mark)
{
    skip_spaces(scan);
    bool found = peek(scan) == mark;
    copy(scan, found);
    return found;
}

static bool scan_word(Scan *scan, const char *word)
{
    size_t length = strlen(word);
    bool found = (size_t)(scan->end - scan->at) >= length && memcmp(scan->at, word, length) == 0;
    copy(scan, found ? length : 0);
    return found;
}

/* Counts one more value. The outermost object is never cut, since its id may come last. */
static bool is_one_too_many(Scan *scan)
{
    return ++scan->values > MOST_VALUES && scan->depth > 1;
}

static bool scan_items(Scan *scan, Scanner *scan_item, char closer)
{
    skip_spaces(scan);
    if (peek(scan) == closer)
        return true;
    while (scan_item(scan)) {
        skip_spaces(scan);
        if (peek(scan) != ',')
            return true;
        if (is_one_too_many(scan))
            return drop_rest_of_container(scan);
        copy(scan, 1);
    }
    return false;
}

static bool scan_container(Scan *scan, Scanner *scan_item, char closer)
{
    copy(scan, 1);
    bool is_too_much = is_one_too_many(scan);
    bool ok = ++scan->depth >= DEEPEST || is_too_much ? drop_rest_of_container(scan)
                                                      : scan_items(scan, scan_item, closer);
    scan->depth--;
    return ok && scan_mark(scan, closer);
}

static bool scan_member(Scan *scan);

static bool scan_value(Scan *scan)
{
    skip_spaces(scan);
    int byte = peek(scan);
    if (byte == '"')
        return scan_string(scan);
    if (byte == '-' || isdigit(byte))
        return scan_number(scan);
    if (byte == '{')
        return scan_container(scan, scan_member, '}');
    if (byte == '[')
        return scan_container(scan, scan_value, ']');
    return scan_word(scan, "true") || scan_word(scan, "false") || scan_word(scan, "null");
}

/* Finds where one of a batch's requests ends. The limits on depth and size apply later, when that
 * request is scanned as a message of its own. */
static bool scan_request(Scan *scan)
{
    skip_spaces(scan);
    Scan own = {.at = scan->at, .end = scan->end, .out = scan->out, .depth = 1};
    bool ok = scan_value(&own);
    if (scan->requests->count <= MAX_BATCH_REQUESTS) {
        Span *request = ARENA_NEW(scan->arena, Span);
        *request = (Span){scan->at, (size_t)(own.at - scan->at)};
        list_append(scan->requests, scan->arena, request);
    }
    scan->at = own.at;
    return ok;
}

static bool scan_requests(Scan *scan)
{
    char *inside = scan->out + 1;
    if (!scan_container(scan, scan_request, ']'))
        return false;
    *inside = ']';
    scan->out = inside + 1;
    return true;
}

/* `key` has its quotes. */
static bool names_requests(Span key)
{
    static const char PLAIN[] = "\"requests\"";
    if (!memchr(key.bytes, '\\', key.length))
        return key.length == strlen(PLAIN) && memcmp(key.bytes, PLAIN, key.length) == 0;
    cJSON *name = cJSON_ParseWithLength(key.bytes, key.length);
    bool matches = name && strcmp(name->valuestring, "requests") == 0;
    cJSON_Delete(name);
    return matches;
}

static bool scan_member(Scan *scan)
{
    skip_spaces(scan);
    Span key = {scan->out};
    if (peek(scan) != '"' || !scan_string(scan))
        return false;
    key.length = (size_t)(scan->out - key.bytes);
    if (!scan_mark(scan, ':'))
        return false;
    skip_spaces(scan);
    bool are_requests =
        scan->requests && scan->depth == 1 && peek(scan) == '[' && names_requests(key);
    return are_requests ? scan_requests(scan) : scan_value(scan);
}

static void skip_preamble(Scan *scan)
{
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    for (;;) {
        if (is_space(peek(scan)))
            scan->at++;
        else if (scan->end - scan->at >= 3 && memcmp(scan->at, BYTE_ORDER_MARK, 3) == 0)
            scan->at += 3;
        else
            return;
    }
}

static Scanned scan_text(Span message, Arena *arena, bool splits_requests)
{
    Scanned scanned = {0};
    char *text = memory_resize(NULL, message.length + 1);
    Scan scan = {.at = message.bytes,
                 .end = message.bytes + message.length,
                 .out = text,
                 .arena = arena,
                 .requests = splits_requests ? &scanned.requests : NULL};
    skip_preamble(&scan);
    if (peek(&scan) == '{' && scan_value(&scan)) {
        skip_spaces(&scan);
        *scan.out++ = '\0';
        if (scan.at == scan.end)
            scanned.object = cJSON_ParseWithLengthOpts(text, (size_t)(scan.out - text), NULL, true);
    }
    free(text);
    scanned.is_cut = scan.is_cut;
    scanned.read_bytes = (size_t)(scan.at - message.bytes);
    return scanned;
}

cJSON *scan_object(Span message, bool *is_cut)
{
    Scanned scanned = scan_text(message, NULL, false);
    if (is_cut)
        *is_cut = scanned.is_cut;
    return scanned.object;
}

Scanned scan_message(Span message, Arena *arena)
{
    return scan_text(message, arena, true);
}

const char *scan_describe_mistake(Arena *arena, Span message, size_t read_bytes)
{
    size_t line = 1;
    size_t column = 1;
    for (size_t i = 0; i < read_bytes; i++) {
        bool continues_character = (message.bytes[i] & 0xC0) == 0x80;
        line += message.bytes[i] == '\n';
        column = message.bytes[i] == '\n' ? 1 : column + !continues_character;
    }
    return arena_format(arena, "not a JSON object: %s at line %zu, column %zu",
                        read_bytes == message.length ? "it ends too soon," : "the mistake is", line,
                        column);
}
