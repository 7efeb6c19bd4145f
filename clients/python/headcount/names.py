"""Making ids, and comparing users as the daemon does."""

import secrets
import time
import unicodedata
import uuid

# Unicode's White_Space.
SPACES = ("\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009"
          "\u200a\u2028\u2029\u202f\u205f\u3000")


def new_id() -> str:
    """A UUID of version 7. These sort by time, so new rows land together in the index."""
    now_ms = time.time_ns() // 1_000_000
    version, variant = 7, 2
    return str(uuid.UUID(int=now_ms << 80 | version << 76 | secrets.randbits(12) << 64
                         | variant << 62 | secrets.randbits(62)))


def user_key(user: str | int | uuid.UUID, *, case_sensitive: bool = False) -> str:
    """What the column `user_key` of headcount_roster holds for this user."""
    trimmed = str(user).strip(SPACES)
    if case_sensitive:
        return trimmed
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", trimmed).casefold())
