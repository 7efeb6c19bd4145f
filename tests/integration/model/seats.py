"""Seats. Every choice is made by trying every block."""

from itertools import groupby

from .replies import refuse_if, refuse_invalid
from .state import LIVE, TAKING, Option, Seat

MOST_SEATS = 100


def price_class(event, options):
    return min(event.price_classes() & set(options), default=None)


def has_two_classes(event, options):
    return len(event.price_classes() & set(options)) > 1


def owners(event):
    return {seat: r for r in event.having(*TAKING) for seat in r.seats}


def free_seats(event, option, own=()):
    """Those of one price class, counting `own` as free."""
    taken = set(owners(event)) - set(own)
    return {seat for seat in event.seat_map.values()
            if seat.option == option and not seat.blocked and seat not in taken}


def runs(event):
    return [list(run) for _, run in groupby(event.seat_map.values(), lambda seat: seat.run)]


def blocks(run, free, size):
    every = (run[start:start + size] for start in range(len(run) - size + 1))
    return [block for block in every if free.issuperset(block)]


def leaves_lone_seat(run, free, block):
    def is_free(position):
        return 0 <= position < len(run) and run[position] in free

    first, last = block[0].position, block[-1].position
    return (is_free(first - 1) and not is_free(first - 2)
            or is_free(last + 1) and not is_free(last + 2))


def best_block(event, free, size):
    def rank(run, block):
        off_centre = abs((block[0].position + block[-1].position) - (len(run) - 1))
        return leaves_lone_seat(run, free, block), block[0].run, off_centre, block[0].position

    ranked = [(rank(run, block), block) for run in runs(event) for block in blocks(run, free, size)]
    return min(ranked)[1] if ranked else None


def most_together(event, free):
    return max((len(list(gap)) for run in runs(event)
                for is_free, gap in groupby(run, free.__contains__) if is_free), default=0)


def best_available(event, free, quantity):
    """One block if there is one, and otherwise the largest, again and again."""
    chosen = set()
    while wanted := quantity - len(chosen):
        left = free - chosen
        chosen.update(best_block(event, left, min(wanted, most_together(event, left))))
    return sorted(chosen)


def seats_for(event, r):
    """The best ones for a registration that is known to fit."""
    own = r.seats if r.state in TAKING else []
    return best_available(event, free_seats(event, price_class(event, r.options), own), r.quantity)


def named_seats(event, request):
    """In run order, or None if one of them is unknown."""
    names = set(request.get("seats", []))
    return sorted(event.seat_map[name] for name in names) if names <= set(event.seat_map) else None


def are_pickable(picks):
    return picks is not None and len({seat.option for seat in picks}) <= 1


def with_class_of(picks, options):
    return sorted({*options, *(seat.option for seat in picks or [])} - {None})


def clashes(event, picks, options):
    """Whether the options have any price class but that of the picked seats."""
    return has_two_classes(event, options) or bool(
        picks and picks[0].option != price_class(event, options))


def check_picks(event, picks, own=()):
    free = free_seats(event, picks[0].option, own)
    taken = [seat.name for seat in picks if seat not in free]
    refuse_if(taken, "seat_taken", seats=taken)
    for run in runs(event) if event.no_lone_seats else []:
        for block in [list(part) for picked, part in groupby(run, picks.__contains__) if picked]:
            is_unavoidable = all(leaves_lone_seat(run, free, other)
                                 for other in blocks(run, free, len(block)))
            refuse_if(leaves_lone_seat(run, free - set(picks), block) and not is_unavoidable,
                      "leaves_lone_seat")


def add_seats(event, request):
    refuse_invalid(event=not event.seats)
    labels = request.get("labels")
    if not labels:
        step = 1 if request["from"] <= request["to"] else -1
        labels = range(request["from"], request["to"] + step, step)
    names, option = [f"{request['row']}-{label}" for label in labels], request.get("option")
    refuse_invalid(labels=len(set(names) - set(event.seat_map)) < len(names))
    if option and option not in event.price_classes():
        refuse_if(any(r.has_or_wants(option) for r in event.having(*LIVE)), "in_use", option=option)
        event.options.setdefault(option, Option())
    run = len(runs(event))
    event.seat_map |= {name: Seat(run, position, name, request["row"], option)
                       for position, name in enumerate(names)}
    event.log("event", request)
    return {"added": len(names)}


def block_seats(event, request):
    seats = named_seats(event, request)
    refuse_invalid(event=not event.seats, seats=seats is None)
    taken = [seat.name for seat in seats if seat in owners(event)]
    refuse_if(taken and request.get("blocked", True), "in_use", seats=taken[:100])
    for seat in seats:
        seat.blocked = request.get("blocked", True)
    event.log("event", request)
