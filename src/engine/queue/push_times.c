#include "queue/push_times.h"

#include <string.h>

#include "base/memory.h"

#define NOTE_EVERY_MS 500

void push_times_note(PushTimes *times, int64_t length, int64_t time_ms)
{
    if (!length) {
        times->oldest_ms = MAX_OF(times->oldest_ms, time_ms);
        times->note_count = 0;
        return;
    }
    PushNote note = {times->claimed_count + length, time_ms};
    PushNote *last = times->note_count ? &times->notes[times->note_count - 1] : NULL;
    if (last && note.position <= last->position)
        last->time_ms = MAX_OF(last->time_ms, time_ms);
    else if (!last ||
             (time_ms - last->time_ms >= NOTE_EVERY_MS && times->note_count < MOST_PUSH_NOTES))
        times->notes[times->note_count++] = note;
}

int64_t push_times_take(PushTimes *times)
{
    int64_t time_ms = times->oldest_ms;
    times->claimed_count++;
    if (times->note_count && times->notes[0].position == times->claimed_count) {
        times->oldest_ms = MAX_OF(time_ms, times->notes[0].time_ms);
        memmove(times->notes, times->notes + 1, --times->note_count * sizeof *times->notes);
    }
    return time_ms;
}
