#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <uv.h>

#include "base/memory.h"
#include "reports/command_sql.h"
#include "reports/dashboard/dashboard.h"
#include "terminal/command.h"
#include "terminal/stream.h"

#define WATCH_PAUSE_MS 1000

#define CURSOR_HOME "\033[H"
#define ERASE_BELOW "\033[J"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

enum {
    FLAG_WATCH,
    FLAG_JSON,
    FLAG_LIMIT,
    FLAG_MATCH,
};

typedef struct {
    const Config *config;
    const char *event;
    int64_t limit;
    bool as_json;
    Producer producer;
    Session session;
    Snapshot snapshot;
    uint64_t counted_at_ns; /* When snapshot.queue was read, or 0. */
} Viewer;

static struct winsize screen_size(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_col || !size.ws_row)
        size = (struct winsize){.ws_row = 24, .ws_col = 80};
    return size;
}

static Style choose_style(void)
{
    const char *no_color = getenv("NO_COLOR");
    Style style = {screen_size().ws_col, stream_is_terminal(stdout) && !(no_color && *no_color)};
    locale_t locale = newlocale(LC_CTYPE_MASK, "", NULL);
    if (locale) {
        style.unicode = strcmp(nl_langinfo_l(CODESET, locale), "UTF-8") == 0;
        freelocale(locale);
    }
    return style;
}

static void look_at_queue(Viewer *viewer)
{
    Snapshot *snapshot = &viewer->snapshot;
    int64_t answered_before = snapshot->queue.answered;
    uint64_t before_ns = viewer->counted_at_ns;
    snapshot->rate = -1;
    viewer->counted_at_ns = 0;
    if (!producer_inspect(&viewer->producer, &snapshot->queue, &snapshot->queue_problem))
        return;
    snapshot->queue_problem = (Problem){0};
    viewer->counted_at_ns = uv_hrtime();
    /* The count starts again when Redis loses its data. */
    int64_t answered = MAX_OF(snapshot->queue.answered - answered_before, 0);
    if (before_ns)
        snapshot->rate = (double)answered * 1e9 / (double)(viewer->counted_at_ns - before_ns);
}

static void look_at_events(Viewer *viewer, int64_t limit)
{
    OccupancyReport *occupancy = &viewer->snapshot.occupancy;
    Problem *problem = &viewer->snapshot.fill_problem;
    Session *session = &viewer->session;
    arena_free(&occupancy->arena);
    *occupancy = (OccupancyReport){0};
    if (!session->mysql &&
        !command_sql_open(session, &viewer->config->database, SESSION_READER, problem))
        return;
    EventChoice choice = {viewer->event, viewer->snapshot.pattern, limit};
    if (occupancy_read(occupancy, session->mysql, choice, problem)) {
        *problem = (Problem){0};
    } else {
        mysql_close(session->mysql);
        session->mysql = NULL;
    }
}

/* Returns whether both servers answered. */
static bool print_problems(const Snapshot *snapshot)
{
    if (*snapshot->queue_problem.text)
        command_fail("%s", snapshot->queue_problem.text);
    if (*snapshot->fill_problem.text)
        command_fail("%s", snapshot->fill_problem.text);
    return !*snapshot->queue_problem.text && !*snapshot->fill_problem.text;
}

/* Draws over the last frame, which flickers less than clearing it. A line that is too long keeps
 * overwriting its last column, so each ends in a space. */
static void add_frame(Buffer *out, char *lines, int rows)
{
    buffer_add(out, CURSOR_HOME WRAP_OFF);
    for (const char *line; (line = strsep(&lines, "\n")) && lines && --rows > 0;) {
        bool is_cut = rows == 1 && *lines;
        buffer_format(out, ERASE_REST_OF_LINE "%s \n", is_cut ? "and more: name an event" : line);
    }
    buffer_add(out, WRAP_ON ERASE_BELOW);
}

static bool show(Viewer *viewer, bool redraws, Problem *problem)
{
    int rows = screen_size().ws_row;
    look_at_queue(viewer);
    look_at_events(viewer, redraws ? MIN_OF(viewer->limit, rows) : viewer->limit);

    Buffer text = {0};
    Buffer frame = {0};
    if (viewer->as_json)
        dashboard_add_json(&text, &viewer->snapshot);
    else
        dashboard_add_text(&text, &viewer->snapshot, choose_style());
    if (redraws)
        add_frame(&frame, buffer_text(&text), rows);
    bool ok = stream_print(redraws ? &frame : &text, problem);
    buffer_free(&text);
    buffer_free(&frame);
    return ok;
}

/* Outlasts an outage of either server, and returns only if it cannot write. */
static void watch(Viewer *viewer, Problem *problem)
{
    /* Every frame leaves the terminal as it found it. */
    command_succeed_on_interrupt();
    bool redraws = !viewer->as_json && stream_is_terminal(stdout);
    while (show(viewer, redraws, problem)) {
        print_problems(&viewer->snapshot);
        uv_sleep(WATCH_PAUSE_MS);
        if (!redraws && !viewer->as_json)
            putchar('\n');
    }
}

static int status_main(const Invocation *invocation)
{
    const Config *config = invocation->config;
    Viewer viewer = {
        .config = config,
        .event = invocation->operand_count ? invocation->operands[0] : NULL,
        .limit = INT32_MAX,
        .as_json = invocation->flags[FLAG_JSON],
        .producer.config = &config->redis,
        .snapshot.prefix = config->redis.prefix,
        .snapshot.pattern = invocation->flags[FLAG_MATCH],
    };
    const char *limit = invocation->flags[FLAG_LIMIT];
    if (limit && !text_to_integer(limit, 0, INT32_MAX, &viewer.limit))
        return command_fail("--limit must be a whole number of events");
    const char *pattern = viewer.snapshot.pattern;
    if (pattern && viewer.event)
        return command_fail("status takes only one of EVENT and --match");
    if (pattern && !text_is_utf8(span_of(pattern)))
        return command_fail("--match must be UTF-8");
    if (viewer.event)
        viewer.limit = 1;

    Problem problem;
    bool shown = false;
    if (invocation->flags[FLAG_WATCH])
        watch(&viewer, &problem);
    else
        shown = show(&viewer, false, &problem);
    producer_close(&viewer.producer);
    mysql_close(viewer.session.mysql);
    arena_free(&viewer.snapshot.occupancy.arena);
    if (!shown)
        return command_fail("%s", problem.text);
    return print_problems(&viewer.snapshot) ? EXIT_SUCCESS : EXIT_TROUBLE;
}

const Command STATUS_COMMAND = {
    .name = "status",
    .operands = "[EVENT]",
    .summary = "Show the active daemon, the backlog, and how full each event is",
    .details = "With a seated EVENT, it also draws the hall.",
    .most_operands = 1,
    .flags[FLAG_WATCH] = {"watch", NULL, "show it anew each second, with the request rate"},
    .flags[FLAG_JSON] = {"json", NULL, "print one JSON object"},
    .flags[FLAG_LIMIT] = {"limit", "COUNT", "show only the first COUNT events by name"},
    .flags[FLAG_MATCH] = {"match", "PATTERN", "show only events so named, where * is any text"},
    .run = status_main,
};
