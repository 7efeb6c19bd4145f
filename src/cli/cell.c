#include "cli/cell.h"

#include <csv.h>

bool cell_is_formula(const char *text)
{
    /* Some spreadsheets trim a cell before they look at it. */
    text += strspn(text, " ");
    return *text && strchr("=+-@\t\r", *text);
}

void cell_add(Buffer *out, const char *text)
{
    Buffer disarmed = {0};
    if (cell_is_formula(text)) {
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
