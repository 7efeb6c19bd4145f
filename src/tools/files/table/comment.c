#include "files/table/comment.h"

static size_t count_leading(Span text, const char *marks)
{
    size_t count = 0;
    while (count < text.length && strchr(marks, text.bytes[count]))
        count++;
    return count;
}

static bool has_space_at(Span text, size_t at)
{
    return at < text.length && text.bytes[at] == ' ';
}

bool comment_is(Span start, bool is_alone)
{
    size_t hashes = count_leading(start, "#");
    bool is_rule = start.length && count_leading(start, "#-=*_~/ ") == start.length;
    return (hashes && has_space_at(start, hashes)) || count_leading(start, "`") >= 3 ||
           (count_leading(start, "/") == 2 && has_space_at(start, 2)) || (is_rule && is_alone);
}

const char *comments_skip(const char *text)
{
    for (;;) {
        size_t length = strcspn(text, "\n");
        Span line = text_trim((Span){text, length});
        if (!text[length] || (line.length && !comment_is(line, true)))
            return line.bytes;
        text += length + 1;
    }
}
