#include "protocol/scan.h"

#include <ctype.h>
#include <stdlib.h>

#include "rules/limits.h"

#define DEEPEST (MAX_DATA_DEPTH + 8)
#define MOST_VALUES ((MAX_STEPS + 8) * MAX_DATA_BYTES / 2)

typedef struct {
    const char *at;
    const char *end;
    char *out; /* The copy is never longer than the original. */
    size_t depth;
    size_t values;
    bool is_cut;
} Scan;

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
    if (scan->at[1] != 'u') {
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

static bool scan_token(Scan *scan)
{
    int byte = peek(scan);
    if (byte == '"')
        return scan_string(scan);
    if (byte == '-' || isdigit(byte))
        return scan_number(scan);
    if (byte == ',' && ++scan->values > MOST_VALUES && scan->depth > 1)
        return drop_rest_of_container(scan);

    copy(scan, 1);
    if (byte == '[' || byte == '{') {
        bool is_too_much = ++scan->values > MOST_VALUES && scan->depth > 1;
        return (++scan->depth < DEEPEST && !is_too_much) || drop_rest_of_container(scan);
    }
    if (byte == ']' || byte == '}')
        return scan->depth-- > 0;
    return byte > ' ' || is_space(byte);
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

cJSON *scan_object(Span message, bool *is_cut)
{
    char *text = memory_resize(NULL, message.length + 1);
    Scan scan = {.at = message.bytes, .end = message.bytes + message.length, .out = text};
    skip_preamble(&scan);
    bool ok = peek(&scan) == '{';
    while (ok && scan.at < scan.end)
        ok = scan_token(&scan);
    *scan.out++ = '\0';
    if (is_cut)
        *is_cut = scan.is_cut;

    cJSON *tree =
        ok ? cJSON_ParseWithLengthOpts(text, (size_t)(scan.out - text), NULL, true) : NULL;
    free(text);
    return tree;
}
