/* The earliest time at which each message in the request list can have been pushed. The list has no
 * times, but a message that lies beyond a length was pushed after that length was measured.
 *
 * A zeroed PushTimes knows nothing, so every message counts as pushed at time 0. It does no I/O and
 * reads no clock. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Enough for a backlog of a quarter of an hour. Beyond that, times are earlier than need be. */
#define MOST_PUSH_NOTES 2048

typedef struct {
    int64_t position; /* Counted over all messages that were claimed, or are yet to be. */
    int64_t time_ms;  /* The messages from that position on were pushed at this time or later. */
} PushNote;

typedef struct {
    int64_t claimed_count;
    int64_t oldest_ms; /* Of the list's oldest message, or of the next if the list is empty. */
    PushNote notes[MOST_PUSH_NOTES]; /* On the messages behind that one, in order. */
    size_t note_count;
} PushTimes;

/* At `time_ms` or later, the list had `length` messages besides those that have been taken. */
void push_times_note(PushTimes *times, int64_t length, int64_t time_ms);

/* Gives the time of the oldest message, which has been claimed. */
int64_t push_times_take(PushTimes *times);
