#include "sandbox/servers.h"

#include <arpa/inet.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/memory.h"
#include "producer/producer.h"

/* Where distributions keep servers, which a user's PATH leaves out. */
#define SERVER_FOLDERS "/usr/local/sbin:/usr/sbin:/usr/libexec"

typedef struct {
    const char *database, *installer, *redis;
    const char *database_base; /* The folder above the one with mariadbd. */
} Programs;

/* A full path, since children run in another folder. NULL if there is none. */
static const char *find_program(Arena *arena, const char *name)
{
    const char *path = getenv("PATH");
    char *rest = arena_format(arena, "%s:" SERVER_FOLDERS, path ? path : "/usr/bin");
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        char found[PATH_MAX];
        if (*folder && realpath(arena_format(arena, "%s/%s", folder, name), found) &&
            access(found, X_OK) == 0)
            return arena_copy_text(arena, found);
    }
    return NULL;
}

static bool find_programs(Programs *programs, Arena *arena, Problem *problem)
{
    /* Debian's redis-server is a link to redis-check-rdb, which serves when it has that name. */
    static const char *const REDIS_NAMES[] = {"redis-server", "redis-check-rdb", "valkey-server"};
    for (size_t i = 0; i < COUNT_OF(REDIS_NAMES) && !programs->redis; i++)
        programs->redis = find_program(arena, REDIS_NAMES[i]);
    programs->database = find_program(arena, "mariadbd");
    programs->installer = find_program(arena, "mariadb-install-db");
    /* The installer needs my_print_defaults, which comes in a separate package. */
    bool has_database =
        programs->database && programs->installer && find_program(arena, "my_print_defaults");
    if (has_database && programs->redis) {
        programs->database_base = dirname(dirname(arena_copy_text(arena, programs->database)));
        return true;
    }
    const char *database = has_database ? "" : " mariadb-server-core mariadb-client-core";
    return problem_set(problem, "cannot find %s. On Debian or Ubuntu, run: apt install%s%s",
                       has_database      ? "Redis"
                       : programs->redis ? "MariaDB"
                                         : "MariaDB and Redis",
                       database, programs->redis ? "" : " redis-tools");
}

static bool takes_connections(void *path, Problem *problem)
{
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", (const char *)path);
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool ok = (probe >= 0 && connect(probe, (struct sockaddr *)&address, sizeof address) == 0) ||
              problem_set(problem, "%s", strerror(errno));
    close(probe);
    return ok;
}

/* While the `reservation` socket is open, the system hands its port to no other program that asks
 * for a free one. SO_REUSEADDR still lets Redis listen on that port. */
static bool reserve_port(int reservation, int *port, Problem *problem)
{
    const int yes = 1;
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    if (reservation < 0 || bind(reservation, (struct sockaddr *)&address, size) != 0 ||
        setsockopt(reservation, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
        getsockname(reservation, (struct sockaddr *)&address, &size) != 0)
        return problem_set(problem, "cannot get a port on 127.0.0.1: %s", strerror(errno));
    *port = ntohs(address.sin_port);
    return true;
}

/* Redis gets its password in a file, because any user can read a command line. */
static bool write_redis_settings(const Servers *servers, const char *path, Problem *problem)
{
    FILE *file = fopen(path, "w");
    if (file)
        fprintf(file, "bind 127.0.0.1\nport %d\nunixsocket %s\nrequirepass %s\nsave \"\"\n",
                servers->redis_port, servers->redis_socket, servers->redis_password);
    return (file && fclose(file) == 0) || problem_set(problem, "%s: %s", path, strerror(errno));
}

static bool start_redis(Servers *servers, const Programs *programs, Children *children,
                        Arena *arena, Problem *problem)
{
    const char *settings = arena_format(arena, "%s/redis.conf", children->folder);
    const char *arguments[] = {"redis-server", settings, NULL};
    char *socket_path = arena_format(arena, "%s/redis.sock", children->folder);
    servers->redis_socket = socket_path;
    servers->redis_password = producer_new_id(arena);
    int reservation = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool ok = reserve_port(reservation, &servers->redis_port, problem) &&
              write_redis_settings(servers, settings, problem) &&
              children_start(children, CHILD_REDIS, programs->redis, arguments, problem) &&
              children_wait_until(children, takes_connections, socket_path, "Redis", problem);
    close(reservation);
    return ok;
}

/* Runs the installer or the server, with the options that they share and then `own`. */
static bool start_mariadb(const Programs *programs, Children *children, Child child,
                          const char *const own[3], Arena *arena, Problem *problem)
{
    const char *program = child == CHILD_INSTALLER ? programs->installer : programs->database;
    const char *arguments[] = {
        program,
        "--no-defaults",
        arena_format(arena, "--basedir=%s", programs->database_base),
        arena_format(arena, "--datadir=%s/mariadb", children->folder),
        /* Servers that share a tmpdir delete each other's temporary tables when they start. */
        arena_format(arena, "--tmpdir=%s", children->folder),
        "--skip-name-resolve",
        "--innodb-log-file-size=16M",
        /* The kernel's slots for asynchronous I/O run out after a few servers. */
        "--loose-innodb-use-native-aio=0",
        "--loose-debug-no-sync", /* These two make tables quicker to create. */
        "--loose-innodb-file-per-table=0",
        own[0],
        own[1],
        own[2],
        geteuid() == 0 ? "--user=root" : NULL,
        NULL,
    };
    return children_start(children, child, program, arguments, problem);
}

static bool start_database(Servers *servers, const Programs *programs, Children *children,
                           Arena *arena, Problem *problem)
{
    char *socket_path = arena_format(arena, "%s/mariadb.sock", children->folder);
    servers->database_socket = socket_path;
    /* Without --force, the installer stops on a machine that cannot look up its own name. */
    const char *install[] = {"--force", "--skip-test-db",
                             "--auth-root-authentication-method=normal"};
    const char *serve[] = {"--skip-networking", arena_format(arena, "--socket=%s", socket_path),
                           arena_format(arena, "--pid-file=%s/mariadb.pid", children->folder)};
    return start_mariadb(programs, children, CHILD_INSTALLER, install, arena, problem) &&
           children_finish(children, CHILD_INSTALLER, 0, problem) &&
           start_mariadb(programs, children, CHILD_DATABASE, serve, arena, problem) &&
           children_wait_until(children, takes_connections, socket_path, "MariaDB", problem);
}

bool servers_start(Servers *servers, Children *children, Arena *arena, Problem *problem)
{
    Programs programs = {0};
    return find_programs(&programs, arena, problem) &&
           start_redis(servers, &programs, children, arena, problem) &&
           start_database(servers, &programs, children, arena, problem);
}
