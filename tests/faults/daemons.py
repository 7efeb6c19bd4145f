"""Things done to daemons, and read off them."""

import re
from contextlib import contextmanager
from pathlib import Path
from signal import SIGCONT, SIGSTOP

from harness import wait_until


@contextmanager
def frozen(process):
    """Takes a daemon or a server."""
    process.signal(SIGSTOP)
    try:
        yield
    finally:
        process.signal(SIGCONT)


def end_lease(site):
    """Spares a test the 5 s that a dead daemon's lease would last."""
    site.producer.redis.delete(site.producer.key("lease"))


def crash_and_restart(site, daemon):
    daemon.kill()
    end_lease(site)
    return site.start()


def count_halts(site):
    """How often a daemon has asked for `headcount resume`."""
    return sum(len(daemon.log_lines("halted: ")) for daemon in site.daemons)


def start_standby(site):
    standby = site.start(wait=False)
    standby.wait_for_log("info: standby: ")
    return standby


def start_capped(site, cap_mib):
    """Starts a daemon that ASan ends if it outgrows the cap. It reuses freed memory at once."""
    return site.start(env={"ASAN_OPTIONS": f"hard_rss_limit_mb={cap_mib}:quarantine_size_mb=1"})


def peak_memory_mib(daemon):
    status = Path(f"/proc/{daemon.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) / 1024


def wait_for_lease_renewal(site):
    client, key = site.producer.redis, site.producer.key("lease")
    readings = [client.pttl(key)]
    wait_until(lambda: readings.append(client.pttl(key)) or readings[-1] > readings[-2] > 0,
               "the lease to be renewed")
