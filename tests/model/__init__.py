"""The protocol, one request at a time, written for obviousness and sharing nothing with the daemon.

It keeps no tallies and counts everything afresh. It takes only well-formed requests whose times
are Unix seconds, and its replies have `"message": True` in place of a text. Its lotteries are
drawn by hand, and it never forgets an id.

`state` says what an event is, `room` what it has left, `fields` how it is shown, and `decide`
takes a request to its op. Each op is a function that raises a Refusal before it changes anything,
and returns any fields that its reply has beyond the usual ones. `orders` has the ops on orders.
"""

from .decide import Model
from .state import LIVE, TAKING

__all__ = ["LIVE", "Model", "TAKING"]
