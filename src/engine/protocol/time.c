/* Times: RFC 3339 with an offset, or Unix seconds. Both are cut to milliseconds. */
#include "protocol/value.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/memory.h"

#define FIRST_SECOND INT64_C(-62135596800) /* 0001-01-01T00:00:00Z */
#define LAST_SECOND INT64_C(253402300799)  /* 9999-12-31T23:59:59Z */

#define NOT_A_TIME "must be a time like 2030-06-01T10:00:00+02:00, or Unix seconds"
#define OUT_OF_RANGE "is outside the years 1 to 9999 (Unix time must be in seconds)"
#define LIKE_A_DATE                                                              \
    "looks like a date, but would be read as seconds since 1970: write it like " \
    "2030-06-01T10:00:00+02:00"

typedef struct {
    char letter;
    int digits, least, most;
} DatePart;

/* What a bare number is made of, if it was meant as a date. */
static const DatePart DATE_PARTS[] = {
    {'Y', 4, 1970, 2100}, {'M', 2, 1, 12}, {'D', 2, 1, 31},
    {'h', 2, 0, 23},      {'m', 2, 0, 59}, {'s', 2, 0, 59},
};

static bool take(const char **at, const char *choices)
{
    bool found = **at && strchr(choices, **at);
    *at += found;
    return found;
}

static bool take_number(const char **at, int digits, int most, int *number)
{
    for (*number = 0; digits > 0; digits--, ++*at) {
        if (!isdigit((uint8_t) * *at))
            return false;
        *number = *number * 10 + (**at - '0');
    }
    return *number <= most;
}

static bool take_fraction(const char **at, int64_t *fraction_ms)
{
    *fraction_ms = 0;
    if (!take(at, "."))
        return true;
    const char *start = *at;
    for (int64_t worth_ms = 100; isdigit((uint8_t) * *at); ++*at, worth_ms /= 10)
        *fraction_ms += worth_ms * (**at - '0');
    return *at > start;
}

static bool take_offset(const char **at, int *offset_minutes)
{
    int sign = **at == '-' ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    if (!take(at, "Zz")) {
        if (!take(at, "+-") || !take_number(at, 2, 23, &hours))
            return false;
        if ((take(at, ":") || **at) && !take_number(at, 2, 59, &minutes))
            return false;
    }
    *offset_minutes = sign * (hours * 60 + minutes);
    return true;
}

static bool take_day(const char **at, int64_t *start_seconds)
{
    int year;
    int month;
    int day;
    if (!take_number(at, 4, 9999, &year) || !take(at, "-") || !take_number(at, 2, 12, &month) ||
        !take(at, "-") || !take_number(at, 2, 31, &day))
        return false;
    /* timegm() turns 30 February into a day in March. */
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *start_seconds = timegm(&date);
    return month > 0 && date.tm_mday == day;
}

static bool take_time_of_day(const char **at, int64_t *time_ms)
{
    int hour;
    int minute;
    int second;
    if (!take_number(at, 2, 23, &hour) || !take(at, ":") || !take_number(at, 2, 59, &minute) ||
        !take(at, ":") || !take_number(at, 2, 60, &second) || !take_fraction(at, time_ms))
        return false;
    *time_ms += ((hour * 60 + minute) * 60 + second) * SECOND_MS;
    return true;
}

static const char *read_rfc3339(const char *at, int64_t *time_ms)
{
    int64_t day_seconds;
    int offset_minutes;
    if (!take_day(&at, &day_seconds) || !take(&at, "Tt ") || !take_time_of_day(&at, time_ms))
        return NOT_A_TIME;
    if (!*at)
        return "has no offset: end it with Z, or one like +02:00";
    if (!take_offset(&at, &offset_minutes) || *at)
        return NOT_A_TIME;
    *time_ms += (day_seconds - offset_minutes * INT64_C(60)) * SECOND_MS;
    return NULL;
}

/* Whether `digits` can be read by `layout`, in which each letter stands for one part of a date. */
static bool fits_layout(const char *digits, const char *layout)
{
    for (int part; *layout; layout++) {
        const DatePart *kind = DATE_PARTS;
        while (kind->letter != *layout)
            kind++;
        if (!take_number(&digits, kind->digits, kind->most, &part) || part < kind->least)
            return false;
    }
    return !*digits;
}

static bool looks_like_date(double number)
{
    static const char *const LAYOUTS[] = {"Y", "YM", "YMD", "DMY", "MDY", "YMDhm", "YMDhms"};
    bool is_likely_time = number >= 1e8 && number < 1e10; /* From 1973 to 2286. */
    if (is_likely_time || number < 0 || number >= 1e14 || number != floor(number))
        return false;
    /* A date that was sent as a number may have lost a leading zero. */
    char digits[16];
    snprintf(digits, sizeof digits, "%0*.0f", number >= 1e6 ? 8 : 0, number);
    for (size_t i = 0; i < COUNT_OF(LAYOUTS); i++)
        if (fits_layout(digits, LAYOUTS[i]))
            return true;
    return false;
}

static const char *read_unix(double seconds, int64_t *time_ms)
{
    if (looks_like_date(seconds))
        return LIKE_A_DATE;
    if (!(fabs(seconds) < 2.0 * LAST_SECOND))
        return OUT_OF_RANGE;
    /* By way of microseconds, because the double nearest to x.123 may lie just below it. */
    double whole = floor(seconds);
    *time_ms = (int64_t)whole * SECOND_MS + llround((seconds - whole) * 1e6) / 1000;
    return NULL;
}

static bool is_decimal(const char *at)
{
    int64_t fraction_ms;
    take(&at, "-");
    size_t digits = strspn(at, "0123456789");
    at += digits;
    return digits && take_fraction(&at, &fraction_ms) && !*at;
}

const char *value_time(const cJSON *json, int64_t *time_ms)
{
    const char *cause = NOT_A_TIME;
    if (cJSON_IsNumber(json))
        cause = read_unix(json->valuedouble, time_ms);
    else if (cJSON_IsString(json) && is_decimal(json->valuestring))
        cause = read_unix(strtod(json->valuestring, NULL), time_ms);
    else if (cJSON_IsString(json))
        cause = read_rfc3339(json->valuestring, time_ms);

    if (!cause &&
        (*time_ms < FIRST_SECOND * SECOND_MS || *time_ms >= (LAST_SECOND + 1) * SECOND_MS))
        return OUT_OF_RANGE;
    return cause;
}
