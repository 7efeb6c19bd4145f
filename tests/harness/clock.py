"""Time under a test's control."""

from datetime import datetime, timedelta

from .site import Site


def utc(unix_ms: int) -> datetime:
    """A time as the views give it."""
    return datetime(1970, 1, 1) + timedelta(milliseconds=unix_ms)


def timestamp(unix_ms: int) -> str:
    """A time as replies spell it."""
    return utc(unix_ms).isoformat(timespec="milliseconds") + "Z"


class Clock:
    """Runs a site's daemon against a database whose clock stands still until it is advanced.

    So every time in a reply is exact, a week passes at once, and a daemon that consulted its own
    clock, years ahead of this one, would be found out.
    """

    def __init__(self, site: Site, now_ms: int = 1_600_000_000_000) -> None:
        self.site = site
        self.producer = site.producer
        self.now_ms = now_ms
        self.advance(0)

    def after(self, seconds: float) -> str:
        return timestamp(self.now_ms + round(seconds * 1000))

    def advance(self, seconds: float, start: bool = True, **settings: object) -> None:
        """Replaces the daemon, because a connection keeps the time at which it was made."""
        for daemon in self.site.daemons:
            daemon.close()
        self.now_ms += round(seconds * 1000)
        self.site.database.freeze_clock(self.now_ms)
        if start:
            self.site.start(True, None, **settings)
