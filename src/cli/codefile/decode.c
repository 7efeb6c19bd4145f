#include "cli/codefile/decode.h"

#include <iconv.h>

#include "base/memory.h"

#define BYTES(literal)               \
    {                                \
        literal, sizeof(literal) - 1 \
    }

typedef struct {
    Span start;
    const char *name;
} Signature;

/* UTF-32LE comes first, because its mark starts with UTF-16LE's. */
static const Signature BYTE_ORDER_MARKS[] = {
    {BYTES("\xFF\xFE\0\0"), "UTF-32LE"}, {BYTES("\0\0\xFE\xFF"), "UTF-32BE"},
    {BYTES("\xFF\xFE"), "UTF-16LE"},     {BYTES("\xFE\xFF"), "UTF-16BE"},
    {BYTES("\xEF\xBB\xBF"), "UTF-8"},    {{0}},
};

static const Signature BINARY_FORMATS[] = {
    {BYTES("PK\3\4"), "a workbook or a ZIP archive"},
    {BYTES("\xD0\xCF\x11\xE0"), "a workbook"},
    {BYTES("\x1F\x8B"), "a gzip archive"},
    {BYTES("%PDF-"), "a PDF"},
    {{0}},
};

static const Signature TEXT_FORMATS[] = {
    {BYTES("<?xml"), "a workbook or other XML"},
    {BYTES("<!DOCTYPE"), "HTML"},
    {BYTES("<!doctype"), "HTML"},
    {BYTES("<html"), "HTML"},
    {BYTES("<table"), "HTML"},
    {BYTES("{\\rtf"), "rich text"},
    {BYTES("{\""), "JSON"},
    {BYTES("{\n"), "JSON"},
    {BYTES("[\""), "JSON"},
    {BYTES("[{"), "JSON"},
    {BYTES("[\n"), "JSON"},
    {{0}},
};

/* What tidy() replaces, and with what. A mark comes mid-file where files were joined. */
static const Signature REPLACEMENTS[] = {
    {BYTES("\r\r\n"), "\n"}, {BYTES("\r\n"), "\n"},     {BYTES("\r"), "\n"},
    {BYTES("\f"), "\n"},     {BYTES("\xC2\x85"), "\n"}, {BYTES("\u2028"), "\n"},
    {BYTES("\u2029"), "\n"}, {BYTES("\uFEFF"), ""},     {{0}},
};

static const Signature *match(const Signature *list, Span bytes)
{
    for (; list->name; list++)
        if (bytes.length >= list->start.length && bytes.bytes[0] == list->start.bytes[0] &&
            memcmp(bytes.bytes, list->start.bytes, list->start.length) == 0)
            return list;
    return NULL;
}

static bool refuse_format(const Signature *formats, Span bytes, Problem *problem)
{
    const Signature *format = match(formats, bytes);
    if (format)
        problem_set(problem, "line 1: this is %s: save the codes as CSV or plain text",
                    format->name);
    return format != NULL;
}

/* In UTF-16, every other byte of Latin text is zero. */
static const char *guess_utf16(Span bytes)
{
    size_t zeros[2] = {0};
    for (size_t i = 0; i < bytes.length; i++)
        zeros[i % 2] += bytes.bytes[i] == '\0';
    if (MAX_OF(zeros[0], zeros[1]) <= bytes.length / 4)
        return NULL;
    return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

/* Letters of Windows-1252 hardly ever happen to form a UTF-8 sequence. */
static bool is_legacy(Span bytes)
{
    bool has_stray_byte = false;
    for (size_t at = 0; at < bytes.length; at++) {
        int32_t character;
        size_t length = text_decode((Span){bytes.bytes + at, bytes.length - at}, &character);
        if (length > 1)
            return false;
        has_stray_byte |= length == 0;
    }
    return has_stray_byte;
}

/* Converts as far as the bytes are valid, and says whether that was all of them. */
static bool convert(Span bytes, const char *encoding, Buffer *text)
{
    const size_t most_growth = 3;
    iconv_t converter = iconv_open("UTF-8", encoding);
    buffer_reserve(text, most_growth * bytes.length);
    if ((intptr_t)converter == -1)
        return false;
    char *from = (char *)bytes.bytes;
    char *to = text->bytes;
    size_t room = text->capacity - 1;
    iconv(converter, &from, &bytes.length, &to, &room);
    iconv_close(converter);
    text->length = (size_t)(to - text->bytes);
    return bytes.length == 0;
}

/* Evens out the line ends, in place, and stops at a NUL. Returns the line on which it stopped. */
static size_t tidy(Buffer *text)
{
    size_t line = 1;
    size_t kept = 0;
    for (size_t at = 0; at < text->length && text->bytes[at];) {
        char byte = text->bytes[at];
        bool is_plain = byte >= ' ' && byte <= '~';
        const Signature *found =
            is_plain ? NULL : match(REPLACEMENTS, (Span){text->bytes + at, text->length - at});
        at += found ? found->start.length : 1;
        if (found)
            byte = found->name[0];
        if (byte)
            text->bytes[kept++] = byte;
        line += byte == '\n';
    }
    const char dos_end_of_file = 0x1A;
    text->length = kept - (kept && text->bytes[kept - 1] == dos_end_of_file);
    return line;
}

Decoded decode_file(Span bytes, Buffer *text, Problem *problem)
{
    if (refuse_format(BINARY_FORMATS, bytes, problem))
        return DECODE_FAILED;
    const Signature *mark = match(BYTE_ORDER_MARKS, bytes);
    const char *encoding = mark ? mark->name : guess_utf16(bytes);
    bool guessed = !encoding && is_legacy(bytes);
    if (!encoding)
        encoding = guessed ? "Windows-1252" : "UTF-8";

    bool valid = convert(bytes, encoding, text);
    bool has_nul = memchr(text->bytes, '\0', text->length);
    size_t line = tidy(text);
    if (has_nul)
        problem_set(problem, "line %zu: a NUL byte, so this is not a text file", line);
    else if (!valid)
        problem_set(problem, "line %zu: not valid %s: save the whole file as UTF-8", line,
                    encoding);
    else if (!refuse_format(TEXT_FORMATS, (Span){text->bytes, text->length}, problem))
        return guessed ? DECODE_GUESSED : DECODE_UNICODE;
    return DECODE_FAILED;
}
