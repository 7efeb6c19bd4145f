"""Giving one line of an order its places. After a refusal, the caller undoes it all."""

from dataclasses import dataclass, replace

from . import change, lottery, places, seats, taking
from .limits import allowance, check_user, check_window, overrides, window
from .order_state import find_part, own, parts_of
from .replies import Refusal, refuse_if, refuse_invalid, stated
from .room import Room
from .state import TAKING, WHOLE
from .steps import MOST_CODES


@dataclass
class Filling:
    """One line of one request. New parts are named after `number`."""

    model: object
    request: dict
    order: object
    name: str
    number: int
    user: str

    @property
    def line(self):
        return self.order.lines[self.name]

    def part(self, event):
        return find_part(self.model, self.order, self.line, event.name)

    def has(self, event):
        r = self.part(event)
        return r.quantity if r and r.state in TAKING else 0

    def hold(self, event, **amounts):
        """The request for a part, as it would be without an order."""
        asked, is_late = self.line.asked, self.request["op"] == "confirm_order"
        return asked | amounts | stated(user=self.user) | {
            "op": self.request["op"], "part_of": self.request["id"],
            "id": f"{self.request['id']}.{self.number}.{self.line.events().index(event.name) + 1}",
            "override": asked.get("override", []) + ["window"] * is_late}

    def user_of(self, r):
        """Only a request that names a user gives one to a part that exists."""
        return r.user or self.request.get("user")


def drop(event, r, request):
    with event.changing(r, request):
        places.end(event, r)


def check_newcomer(event, hold, r):
    refuse_if(event.cancelled, "closed")
    check_window(event, hold, window(event, r.options),
                 lottery.is_undrawn(event) and not overrides(hold, "line"))
    refuse_if(event.reached(event.codes_expire_at), "closed")
    check_user(event, hold, r)
    for code in r.codes:
        refuse_if(code.state != "free", "code_taken", code=code.spelling)


def check_room(event, hold, r):
    if shortage := Room(event, overrides(hold, "line")).shortage(r, is_picked=bool(r.seats)):
        raise Refusal("full", **shortage)


def give_places(filling, event, r, new):
    """Makes `r` what `new` is, as a hold until the order's end, or as a sale for a late payment."""
    with event.changing(r, filling.request):
        vars(r).update(vars(new), is_hold=filling.request["op"] == "set_order",
                       order=filling.order.name, line=filling.name)
        places.grant(event, r, filling.order.expires - event.now)
        event.registrations[r.name] = r


def take(filling, event, old, least, most):
    """As a newcomer. An expired part comes back under its own name."""
    hold = filling.hold(event, quantity=most)
    needs_name = not old and not ("events" in filling.line.asked and event.available() == 0)
    refuse_if(needs_name and filling.model.is_taken(event.name, hold["id"]), "id_conflict")
    new = taking.new_registration(event, hold | {"user": filling.user_of(old)} if old else hold)
    if old:
        new = replace(old, user=new.user, key=new.key, options=new.options, codes=new.codes,
                      data=new.data if filling.name in filling.request.get("lines", {})
                      else old.data, seats=new.seats, together=new.together)
    new.quantity = least
    check_newcomer(event, hold, new)
    if new.seats:
        seats.check_picks(event, hold, new.seats)
    check_room(event, hold, new)
    room = Room(event, overrides(hold, "line"))
    if least < most:
        new.quantity = min(most, room.of(new.options), room.most_seats(new), *(
            allowance(event, hold, new.key, scope) for scope in (WHOLE, *new.options)))
    r = old or replace(new)
    give_places(filling, event, r, new)
    return r


def resize(filling, event, r, least, most):
    """A live part is changed, so only what it gains needs room."""
    hold = filling.hold(event, quantity=most) | {"user": filling.user_of(r)}
    taking.new_registration(event, hold)
    wanted = {"options": [], "data": None, "together": True} | hold | {"registration": r.name}
    if r.user or not wanted["user"]:
        del wanted["user"]
    for quantity in range(most, least - 1, -1):
        try:
            return change.apply(event, wanted | {"quantity": quantity}, r,
                                seats.named_seats(event, hold), expires=filling.order.expires)
        except Refusal as refusal:
            last = refusal
    raise last


def grant(filling, event, least, most):
    r = filling.part(event)
    try:
        if filling.has(event):
            resize(filling, event, r, least, most)
        else:
            r = take(filling, event, r, least, most)
    except Refusal as refusal:
        refusal.reply["event"] = event.name
        raise
    filling.line.parts[event.name] = r.name, r.quantity


def grant_up_to(filling, event, least, most):
    """What a part has, it keeps. Unless that is too little, it may fail to get more."""
    if has := filling.has(event):
        grant(filling, event, has, has)
    try:
        if has < most:
            grant(filling, event, max(least, has + 1), most)
    except Refusal as refusal:
        if has < least or refusal.reply["status"] in ("invalid", "id_conflict"):
            raise


def split(filling):
    line, quantity = filling.line, filling.line.asked.get("quantity", 1)
    events = [filling.model.events[name] for name in line.events() if name in filling.model.events]
    for event in events:
        lacking = quantity - sum(map(filling.has, events))
        most = seats.MOST_SEATS if event.seats else MOST_CODES if event.codes else quantity
        grant_up_to(filling, event, 0, min(filling.has(event) + lacking, most))
        if filling.part(event) and not filling.has(event):
            drop(event, filling.part(event), filling.request)
            del line.parts[event.name]
    room = sum(map(filling.has, events))
    refuse_if(room < quantity, "full", room=room)


def quantity_of(asked):
    return len(set(asked.get("seats", []))) or asked.get("quantity", 1)


def fill(filling):
    """Makes the line what the request asks for."""
    asked = filling.line.asked
    if "events" in asked:
        return split(filling)
    event, quantity = filling.model.events[asked["event"]], quantity_of(asked)
    if asked.get("min_quantity", quantity) < quantity:
        return grant_up_to(filling, event, asked["min_quantity"], quantity)
    return grant(filling, event, quantity, quantity)


def refill(filling):
    """Takes an expired line anew. Unless it is split, it needs the very seats or code it had."""
    [(event, r), *_] = own(parts_of(filling.model, filling.order, filling.line))
    if "events" in filling.line.asked:
        filling.line.asked |= {"options": r.options, "data": r.data, "together": r.together}
        return split(filling)
    user = filling.user_of(r)
    new, hold = replace(r, user=user and user.strip(), key=event.key(user)), filling.hold(event)
    try:
        refuse_invalid(options=set(r.options) - set(event.options)
                       or seats.has_two_classes(event, r.options))
        check_newcomer(event, hold, new)
        free = seats.free_seats(event, seats.price_class(event, r.options))
        refuse_if(not free.issuperset(r.seats), "seat_taken",
                  seats=[seat.name for seat in r.seats if seat not in free])
        check_room(event, hold, new)
    except Refusal as refusal:
        refusal.reply["event"] = event.name
        raise
    return give_places(filling, event, r, new)


def renew(filling):
    """A live line that the request does not name still follows the order's time and user."""
    for event, r in own(parts_of(filling.model, filling.order, filling.line)):
        user = filling.user_of(r)
        new = replace(r, user=user and user.strip(), key=event.key(user))
        try:
            check_user(event, filling.hold(event), new, r)
        except Refusal as refusal:
            refusal.reply["event"] = event.name
            raise
        change.note_first_user(event, r, new)
        with event.changing(r, filling.request):
            vars(r).update(vars(new), expires=filling.order.expires)
