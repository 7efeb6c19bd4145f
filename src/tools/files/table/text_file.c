#include "files/table/text_file.h"

#include <errno.h>
#include <iconv.h>
#include <magic.h>
#include <unicode/ucsdet.h>

#include "base/memory.h"
#include "files/table/comment.h"
#include "terminal/stream.h"

#define MAX_FILE_BYTES (1024 * MIB)
#define LEGACY_ENCODING "Windows-1252"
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

/* libmagic goes by a few bytes, which a code like BZ0001 or a link in one cell may have too. So it
 * is believed only of a file with a NUL, or of text that starts and ends as that kind does. */
static const struct {
    const char *type; /* A part of its media type. */
    const char *name;
    const char *start, *end; /* NULL if it is never text. */
} OTHER_KINDS[] = {
    {"spreadsheet", "a workbook"}, {"ms-excel", "a workbook"},
    {"ole-storage", "a workbook"}, {"zip", "an archive"},
    {"xml", "XML", "<", ""},       {"html", "HTML", "<", ""},
    {"json", "JSON", "{", ""},     {"json", "JSON", "[", ""},
    {"rtf", "rich text", "{", ""}, {"pdf", "a PDF", "%PDF", "%%EOF"},
};

static bool is_enclosed(Span text, const char *start, const char *end)
{
    return start && text.length >= strlen(start) + strlen(end) &&
           memcmp(text.bytes, start, strlen(start)) == 0 &&
           memcmp(text.bytes + text.length - strlen(end), end, strlen(end)) == 0;
}

static bool could_be(size_t kind, Span bytes)
{
    return is_enclosed(text_trim(bytes), OTHER_KINDS[kind].start, OTHER_KINDS[kind].end) ||
           memchr(bytes.bytes, '\0', bytes.length);
}

static bool check_type(const char *type, Span bytes, Problem *problem)
{
    for (size_t i = 0; i < COUNT_OF(OTHER_KINDS); i++)
        if (strstr(type, OTHER_KINDS[i].type) && could_be(i, bytes))
            return problem_set(problem, "line 1: this is %s: save it as CSV", OTHER_KINDS[i].name);
    return true;
}

static bool check_kind(Span bytes, Problem *problem)
{
    /* Asking libmagic takes far longer than reading a small file. */
    bool would_believe = false;
    for (size_t i = 0; i < COUNT_OF(OTHER_KINDS) && !would_believe; i++)
        would_believe = could_be(i, bytes);
    if (!would_believe)
        return true;
    magic_t magic = magic_open(MAGIC_MIME_TYPE);
    REQUIRE(magic);
    const char *type =
        magic_load(magic, NULL) ? NULL : magic_buffer(magic, bytes.bytes, bytes.length);
    bool ok = type ? check_type(type, bytes, problem)
                   : problem_set(problem, "libmagic: %s", magic_error(magic));
    magic_close(magic);
    return ok;
}

/* Without a byte-order mark, ICU's confidence in UTF-16 is 10, and 10 more for each Latin letter in
 * the first 30 bytes. A stray NUL looks like one such letter, so we ask that more than half of the
 * characters are. */
static bool is_convincing(const char *encoding, int32_t confidence, size_t length)
{
    if (text_starts_with(encoding, "UTF-16"))
        return (size_t)confidence > 10 + 10 * MIN_OF(length, 30) / 4;
    return text_starts_with(encoding, "UTF-32") ? confidence == 100
                                                : strcmp(encoding, "UTF-8") == 0;
}

/* The form of Unicode that the bytes are in, or NULL. A few codes are too little to tell the older
 * encodings apart, so ICU's guesses at those are passed over. */
static const char *detect_unicode(Buffer *bytes)
{
    /* Without this, ICU takes a last letter of Windows-1252 for UTF-8 that was cut short. */
    buffer_add_char(bytes, '\n');
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = ucsdet_open(&status);
    ucsdet_setText(detector, bytes->bytes, (int32_t)bytes->length--, &status);
    int32_t count = 0;
    const UCharsetMatch **matches = ucsdet_detectAll(detector, &count, &status);
    const char *found = NULL;
    for (int32_t i = 0; !found && i < count; i++) {
        const char *name = ucsdet_getName(matches[i], &status);
        if (is_convincing(name, ucsdet_getConfidence(matches[i], &status), bytes->length))
            found = name;
    }
    ucsdet_close(detector);
    return found;
}

/* Windows-1252 hardly ever forms a UTF-8 letter by chance, so a file with one is damaged UTF-8. */
static bool has_utf8_letter(Span bytes)
{
    int32_t character;
    for (size_t at = 0; at < bytes.length; at++)
        if (text_decode((Span){bytes.bytes + at, bytes.length - at}, &character) > 1)
            return true;
    return false;
}

/* iconv lets through numbers past the last that Unicode has. */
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

/* Converts as far as the bytes are valid, and says whether that was all of them. */
static bool convert(iconv_t converter, Span bytes, Buffer *text)
{
    char *from = (char *)bytes.bytes;
    do {
        buffer_reserve(text, 64 * KIB);
        char *to = text->bytes + text->length;
        size_t room = text->capacity - text->length - 1;
        errno = 0;
        iconv(converter, &from, &bytes.length, &to, &room);
        text->length = (size_t)(to - text->bytes);
    } while (errno == E2BIG);
    return cut_at_invalid(text) && bytes.length == 0;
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

static bool decode(TextFile *file, Buffer *bytes, const char *encoding, Problem *problem)
{
    if (!encoding)
        encoding = detect_unicode(bytes);
    Span all = {buffer_text(bytes), bytes->length};
    file->is_guessed = !encoding && !has_utf8_letter(all);
    if (!encoding)
        encoding = file->is_guessed ? LEGACY_ENCODING : "UTF-8";
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return problem_set(problem, "there is no encoding \"%s\": see iconv --list", encoding);

    Buffer *text = &file->text;
    bool needs_no_copy =
        strcmp(encoding, "UTF-8") == 0 && text_is_utf8(all) && !memchr(all.bytes, '\0', all.length);
    if (needs_no_copy) {
        *text = *bytes;
        *bytes = (Buffer){0};
    }
    bool is_valid = needs_no_copy || convert(converter, all, text);
    iconv_close(converter);
    bool has_nul = memchr(text->bytes, '\0', text->length);
    size_t line = replace_all(text, LINE_ENDS_AND_MARKS);
    text->length -= text->length && text->bytes[text->length - 1] == DOS_END_OF_FILE;

    if (has_nul)
        return check_kind(all, problem) &&
               problem_set(problem,
                           "line %zu: a NUL byte: save a workbook as CSV, or name the "
                           "encoding with --encoding",
                           line);
    return is_valid || (check_kind(all, problem) &&
                        problem_set(problem,
                                    "line %zu: not valid %s: save the whole file as UTF-8, or name "
                                    "its encoding with --encoding",
                                    line, encoding));
}

bool text_file_decode(TextFile *file, Span bytes, const char *encoding, Problem *problem)
{
    *file = (TextFile){0};
    Buffer copy = {0};
    buffer_add_bytes(&copy, bytes.bytes, bytes.length);
    bool ok = decode(file, &copy, encoding, problem);
    buffer_free(&copy);
    return ok;
}

bool text_file_read(TextFile *file, const char *path, const char *encoding, Problem *problem)
{
    *file = (TextFile){0};
    bool is_stdin = strcmp(path, "-") == 0;
    FILE *stream = is_stdin ? stdin : fopen(path, "rb");
    if (!stream)
        return problem_set(problem, "%s", strerror(errno));
    Buffer bytes = {0};
    bool ok = stream_read_all(stream, MAX_FILE_BYTES, &bytes, problem) &&
              decode(file, &bytes, encoding, problem);
    buffer_free(&bytes);
    if (!is_stdin)
        fclose(stream);
    return ok;
}

void text_file_free(TextFile *file)
{
    buffer_free(&file->text);
}

const char *text_file_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

bool text_file_expect_table(TextFile *file, Problem *problem)
{
    replace_all(&file->text, RARE_LINE_ENDS);
    return check_kind(comments_trim((Span){buffer_text(&file->text), file->text.length}), problem);
}
