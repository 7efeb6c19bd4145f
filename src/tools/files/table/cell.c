#include "files/table/cell.h"

#include <csv.h>

bool cell_needs_apostrophe(const char *text)
{
    /* A value like '-x needs one too, or its own would be taken off when it is read. */
    text += strspn(text, "'");
    /* Some spreadsheets trim a cell before they look at it. */
    text += strspn(text, " ");
    return *text && strchr("=+-@\t\r", *text);
}

void cell_add(Buffer *out, const char *text)
{
    Buffer disarmed = {0};
    if (cell_needs_apostrophe(text)) {
        buffer_format(&disarmed, "'%s", text);
        text = buffer_text(&disarmed);
    }
    size_t length = strlen(text);
    /* Where semicolons separate cells, a formula could otherwise start after one. */
    if (strpbrk(text, ",;\"\t\r\n") || (length && (text[0] == ' ' || text[length - 1] == ' '))) {
        size_t most_bytes = 2 * length + 2;
        buffer_reserve(out, most_bytes);
        out->length += csv_write(out->bytes + out->length, most_bytes, text, length);
    } else {
        buffer_add_bytes(out, text, length);
    }
    buffer_free(&disarmed);
}

Span cell_trim(Span cell)
{
    const int32_t zero_width_space = 0x200B;
    Span kept = {cell.bytes, 0};
    for (size_t at = 0, length; at < cell.length; at += length) {
        int32_t character = 0;
        length = text_decode((Span){cell.bytes + at, cell.length - at}, &character);
        length += !length;
        if (character == zero_width_space || !text_trim((Span){cell.bytes + at, length}).length)
            continue;
        if (!kept.length)
            kept.bytes = cell.bytes + at;
        kept.length = (size_t)(cell.bytes + at + length - kept.bytes);
    }
    return kept;
}

Span cell_unescape(const char *cell)
{
    Span value = span_of(cell);
    if (cell[0] == '\'' && cell_needs_apostrophe(cell + 1))
        return cell_trim(span_of(cell + 1));
    if (value.length <= 3 || !text_starts_with(cell, "=\"") ||
        strchr(cell + 2, '"') != cell + value.length - 1)
        return value;
    Span inside = cell_trim((Span){cell + 2, value.length - 3});
    return inside.length ? inside : value;
}

bool cell_has_lost_letter(Span cell)
{
    return memmem(cell.bytes, cell.length, "\uFFFD", strlen("\uFFFD"));
}
