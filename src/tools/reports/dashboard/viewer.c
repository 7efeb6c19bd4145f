#include "reports/dashboard/viewer.h"

#include <langinfo.h>
#include <locale.h>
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

typedef struct {
    const Config *config;
    ViewOptions options;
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
    const char *order = viewer->options.order;
    EventChoice choice = {viewer->options.event, viewer->snapshot.pattern, limit};
    OrderReport *orders = &viewer->snapshot.orders;
    *orders = (OrderReport){0};
    if ((order || occupancy_read(occupancy, session->mysql, choice, problem)) &&
        (choice.event || choice.pattern ||
         order_report_read(orders, &occupancy->arena, session->mysql, order, problem))) {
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

/* Draws over the last frame, which flickers less than clearing it. With wrapping off, the rest
 * of a long line lands in the screen's last column, so a space is added to blank that. */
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
    look_at_events(viewer, redraws ? MIN_OF(viewer->options.limit, rows) : viewer->options.limit);

    Buffer text = {0};
    Buffer frame = {0};
    if (viewer->options.as_json)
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
    bool redraws = !viewer->options.as_json && stream_is_terminal(stdout);
    while (show(viewer, redraws, problem)) {
        print_problems(&viewer->snapshot);
        uv_sleep(WATCH_PAUSE_MS);
        if (!redraws && !viewer->options.as_json)
            putchar('\n');
    }
}

int viewer_run(const Config *config, const ViewOptions *options)
{
    Viewer viewer = {config, *options, .producer.config = &config->redis,
                     .snapshot = {config->redis.prefix, options->pattern}};
    Problem problem;
    bool shown = false;
    if (options->watches)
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
