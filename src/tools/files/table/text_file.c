#include "files/table/text_file.h"

#include <errno.h>
#include <iconv.h>

#include "base/memory.h"
#include "files/table/comment.h"
#include "terminal/stream.h"

#define MAX_FILE_BYTES (1024 * MIB)
#define DOS_END_OF_FILE 0x1A

typedef struct {
    const char *from, *to;
} Replacement;

/* A byte-order mark comes in the middle where files were joined. */
static const Replacement LINE_ENDS_AND_MARKS[] = {
    {"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}, {"\uFEFF", ""}, {0}};

/* In a table these end a line. In JSON they are only text. */
static const Replacement RARE_LINE_ENDS[] = {
    {"\f", "\n"}, {"\xC2\x85", "\n"}, {"\u2028", "\n"}, {"\u2029", "\n"}, {0}};

/* NULL if the bytes start with no byte-order mark. */
static const char *marked_encoding(Span bytes)
{
    static const struct {
        Span mark;
        const char *encoding;
    } MARKS[] = {{{"\xEF\xBB\xBF", 3}, "UTF-8"},
                 {{"\xFF\xFE\0\0", 4}, "UTF-32LE"},
                 {{"\0\0\xFE\xFF", 4}, "UTF-32BE"},
                 {{"\xFF\xFE", 2}, "UTF-16LE"},
                 {{"\xFE\xFF", 2}, "UTF-16BE"}};
    for (size_t i = 0; i < COUNT_OF(MARKS); i++)
        if (bytes.length >= MARKS[i].mark.length &&
            memcmp(bytes.bytes, MARKS[i].mark.bytes, MARKS[i].mark.length) == 0)
            return MARKS[i].encoding;
    return NULL;
}

/* Adds what iconv() makes of the bytes, up to the first invalid one. */
static void add_converted(Buffer *text, iconv_t converter, char **from, size_t *length)
{
    for (bool needs_room = true; needs_room;) {
        buffer_reserve(text, 64 * KIB);
        char *to = text->bytes + text->length;
        size_t room = text->capacity - text->length - 1;
        needs_room = iconv(converter, from, length, &to, &room) == (size_t)-1 && errno == E2BIG;
        text->length = (size_t)(to - text->bytes);
    }
}

/* Replaces the text by its UTF-8. Stops at the first invalid byte, and says whether it met none. */
static bool convert(iconv_t converter, Buffer *text)
{
    Buffer bytes = *text;
    char *from = buffer_text(&bytes);
    size_t left = bytes.length;
    *text = (Buffer){0};
    add_converted(text, converter, &from, &left);
    /* For Hebrew and Vietnamese, iconv() holds the last letter back in case an accent follows. */
    add_converted(text, converter, NULL, NULL);
    buffer_free(&bytes);
    return !left;
}

/* Cuts the text at the first byte that is not UTF-8, and says whether there was none. */
static bool cut_at_invalid(Buffer *text)
{
    int32_t character;
    for (size_t at = 0, length; at < text->length; at += length) {
        length = text_decode((Span){text->bytes + at, text->length - at}, &character);
        if (!length) {
            text->length = at;
            return false;
        }
    }
    return true;
}

/* Works in place, and cuts the text at a NUL. Returns the line on which it ends. */
static size_t replace_all(Buffer *text, const Replacement *replacements)
{
    size_t line = 1;
    char *to = buffer_text(text);
    for (const char *from = to; *from;) {
        bool is_plain = *from >= ' ' && *from <= '~';
        const Replacement *found = replacements;
        while (!is_plain && found->from && !text_starts_with(from, found->from))
            found++;
        bool is_replaced = !is_plain && found->from;
        char byte = *(is_replaced ? found->to : from);
        from += is_replaced ? strlen(found->from) : 1;
        if (byte)
            *to++ = byte;
        line += byte == '\n';
    }
    text->length = (size_t)(to - text->bytes);
    return line;
}

/* Works in place. */
static bool decode(Buffer *text, const char *named_encoding, Problem *problem)
{
    const char *marked = marked_encoding((Span){text->bytes, text->length});
    const char *encoding = marked ? marked : named_encoding ? named_encoding : "UTF-8";
    bool is_valid = true;
    if (strcmp(encoding, "UTF-8") != 0) {
        iconv_t converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)converter == -1)
            return problem_set(problem, "there is no encoding \"%s\": see iconv --list", encoding);
        is_valid = convert(converter, text);
        iconv_close(converter);
    }
    bool has_nul = memchr(buffer_text(text), '\0', text->length);
    is_valid &= cut_at_invalid(text);
    size_t line = replace_all(text, LINE_ENDS_AND_MARKS);
    text->length -= text->length && text->bytes[text->length - 1] == DOS_END_OF_FILE;

    if (has_nul)
        return problem_set(problem,
                           "line %zu: a NUL byte: save a workbook as CSV, or pass "
                           "--encoding UTF-16LE if that is its encoding",
                           line);
    return is_valid ||
           problem_set(problem, "line %zu: not valid %s: save the file as UTF-8%s", line, encoding,
                       marked ? "" : ", or name its encoding, as with --encoding windows-1252");
}

bool text_file_decode(Buffer *text, Span bytes, const char *encoding, Problem *problem)
{
    buffer_add_bytes(text, bytes.bytes, bytes.length);
    return decode(text, encoding, problem);
}

bool text_file_read(Buffer *text, const char *path, const char *encoding, Problem *problem)
{
    bool is_stdin = strcmp(path, "-") == 0;
    FILE *stream = is_stdin ? stdin : fopen(path, "rb");
    if (!stream)
        return problem_set(problem, "%s", strerror(errno));
    bool ok = stream_read_all(stream, MAX_FILE_BYTES, text, problem);
    if (!is_stdin)
        fclose(stream);
    return ok && decode(text, encoding, problem);
}

const char *text_file_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

bool text_file_expect_table(Buffer *text, Problem *problem)
{
    /* The lines of such a file would pass for a list of codes. */
    static const char *const STARTS[] = {"{\"", "{ \"",  "{\n", "[\"",   "[{",     "[ ",
                                         "[\n", "<?xml", "<!",  "<html", "<table", "{\\rtf"};
    replace_all(text, RARE_LINE_ENDS);
    const char *start = comments_skip(buffer_text(text));
    for (size_t i = 0; i < COUNT_OF(STARTS); i++)
        if (strncasecmp(start, STARTS[i], strlen(STARTS[i])) == 0)
            return problem_set(problem, "line 1: this is JSON or markup: save it as CSV");
    return true;
}
