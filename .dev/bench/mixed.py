"""One event's mixed rush, drawn together with the status that each request must get."""

import json
import random
from collections import deque

from harness import Json

from .figures import Timing
from .generator import burst
from .history import make_restocked_events
from .rush import GREEDY_EVERY, MAX_PER_USER, Ask, check_rows, random_name, require
from .stage import PREFIX, Stage
from .throughput import CONFIRMED_ROWS, arrange

EVENT = "event"
PERCENTS = {"register": 35, "hold": 20, "confirm": 15, "cancel": 10, "look_up": 15, "repeat": 5}
# The event fills after about four fifths of the rush. From then on newcomers wait, and cancels
# promote them.
CAPACITY_SHARE = 0.36


def take_any(names: list[str]) -> str:
    index = random.randrange(len(names))
    names[index], names[-1] = names[-1], names[index]
    return names.pop()


class MixedRush:
    def __init__(self, size: int) -> None:
        self.capacity = int(size * CAPACITY_SHARE)
        self.requests: list[Json] = []
        self.statuses: list[str] = []
        self.made: dict[str, Json] = {}  # The requests that made registrations, by id.
        self.names: list[str] = []
        self.states: dict[str, str] = {}
        self.placed: dict[str, list[str]] = {"confirmed": [], "held": []}
        self.line: deque[str] = deque()
        self.greedy_count = 0
        for kind in random.choices(list(PERCENTS), list(PERCENTS.values()), k=size):
            self.add(kind)

    def add(self, kind: str) -> None:
        if kind == "confirm" and self.placed["held"]:
            name = take_any(self.placed["held"])
            self.place(name, "confirmed")
            self.ask_about(name, "confirm")
        elif kind == "cancel" and self.placed["confirmed"]:
            self.cancel(take_any(self.placed["confirmed"]))
        elif kind == "look_up" and self.names:
            self.ask_about(random.choice(self.names), "get_registration")
        elif kind == "repeat" and self.names:
            name = random.choice(self.names)
            self.ask(self.made[name] | {"reply_to": f"{PREFIX}:reply:{random_name()}"},
                     self.states[name])
        else:
            self.arrive("hold" if kind == "hold" else "register")

    def ask(self, request: Json, status: str) -> None:
        self.requests.append(request)
        self.statuses.append(status)

    def ask_about(self, name: str, op: str) -> None:
        self.ask({"id": random_name(), "op": op, "event": EVENT, "registration": name},
                 self.states[name])

    def place(self, name: str, state: str = "") -> None:
        self.states[name] = state or ("held" if self.made[name]["op"] == "hold" else "confirmed")
        self.placed[self.states[name]].append(name)

    def arrive(self, op: str) -> None:
        name = random_name()
        is_greedy = len(self.requests) % GREEDY_EVERY == 0
        request = {"id": name, "op": op, "event": EVENT,
                   "user": "greedy" if is_greedy else random_name()}
        if is_greedy and self.greedy_count == MAX_PER_USER:
            self.ask(request, "user_limit")
            return
        self.greedy_count += is_greedy
        self.made[name] = request
        self.names.append(name)
        if sum(map(len, self.placed.values())) < self.capacity:
            self.place(name)
        else:
            self.states[name] = "waiting"
            self.line.append(name)
        self.ask(request, self.states[name])

    def cancel(self, name: str) -> None:
        self.states[name] = "cancelled"
        self.greedy_count -= self.made[name]["user"] == "greedy"
        self.ask_about(name, "cancel")
        if self.line:
            self.place(self.line.popleft())


def mixed_round(stage: Stage, size: int) -> Timing:
    rush = MixedRush(size)
    with stage.running_site() as site:
        make_restocked_events(site, [EVENT])
        arrange(site, [{"op": "set_event", "event": EVENT, "capacity": rush.capacity,
                        "waitlist": True, "max_per_user": MAX_PER_USER}])
        result = stage.generator.run(burst(site, rush.requests))
        for request, status, text in zip(rush.requests, rush.statuses, result.replies, strict=True):
            reply = json.loads(text)
            require((reply["id"], reply["status"], "replayed" in reply),
                    (request["id"], status, "reply_to" in request), "a reply")
        check_rows(site, CONFIRMED_ROWS,
                   (Ask(name, 0, rush.made[name]["user"]) for name in rush.placed["confirmed"]))
        return result.timing
