#include "files/table/comment.h"

#include "base/memory.h"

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

/* These two return a line with its newline. The text must not be empty. */
static Span first_line(Span text)
{
    const char *end = memchr(text.bytes, '\n', text.length);
    return (Span){text.bytes, end ? (size_t)(end - text.bytes) + 1 : text.length};
}

static Span last_line(Span text)
{
    size_t start = text.length - 1;
    while (start && text.bytes[start - 1] != '\n')
        start--;
    return (Span){text.bytes + start, text.length - start};
}

static bool has_data(Span line)
{
    line = text_trim(line);
    return line.length && !comment_is(line, true);
}

Span comments_trim(Span text)
{
    while (text.length && !has_data(first_line(text))) {
        size_t length = first_line(text).length;
        text = (Span){text.bytes + length, text.length - length};
    }
    while (text.length && !has_data(last_line(text)))
        text.length -= last_line(text).length;
    return text;
}
