"""Sites on servers that a test may stop or spoil."""

from contextlib import ExitStack, contextmanager

from harness import Site

# It writes before it answers, so killing it loses nothing.
PERSISTENT_REDIS = ["--appendonly", "yes", "--appendfsync", "no"]


@contextmanager
def site_on(database, redis, prefix=None):
    """A migrated site. Servers that are not running yet are started for it, and end with it."""
    with ExitStack() as stack:
        for server in database, redis:
            if not server.running:
                stack.enter_context(server)
        site = stack.enter_context(Site(database, redis, prefix))
        site.migrate()
        try:
            yield site
        except BaseException:
            for daemon in site.daemons:
                print(f"log of daemon {daemon.pid}:\n{daemon.log[-8000:]}")
            raise
