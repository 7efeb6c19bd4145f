#include "files/table/doubts.h"

#include <stdarg.h>

#include "terminal/command.h"
#include "terminal/stream.h"

void doubts_note(Doubts *doubts, const char *format, ...)
{
    if (doubts->are_settled)
        return;
    EACH (Doubt, doubt, doubts->kinds) {
        if (doubt->format == format) {
            doubt->count++;
            return;
        }
    }
    char text[800];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    Doubt doubt = {format, arena_copy_text(&doubts->arena, text), 1};
    list_append(&doubts->kinds, &doubts->arena, ARENA_CLONE(&doubts->arena, doubt));
}

bool doubts_report(const Doubts *doubts, const char *name, Problem *problem)
{
    EACH (const Doubt, doubt, doubts->kinds) {
        if (doubt->count > 1)
            command_fail("%s: %s (and %zu more)", name, doubt->text, doubt->count - 1);
        else
            command_fail("%s: %s", name, doubt->text);
    }
    uint32_t count = doubts->kinds.count;
    return !count || problem_set(problem, "%u doubt%s: if all that is meant, pass --as-is", count,
                                 plural(count));
}
