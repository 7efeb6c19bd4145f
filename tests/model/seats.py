"""Seats. Every choice is made by trying every block."""

from itertools import groupby

from .limits import overrides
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

    ranked = [(rank(run, block), block) for run in event.runs for block in blocks(run, free, size)]
    return min(ranked)[1] if ranked else None


def most_together(event, free):
    return max((len(list(gap)) for run in event.runs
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


def check_picks(event, request, picks, own=()):
    free = free_seats(event, picks[0].option, own)
    taken = [seat.name for seat in picks if seat not in free]
    refuse_if(taken, "seat_taken", seats=taken)
    is_free_to_choose = overrides(request, "lone_seats") or set(picks) <= set(own)
    for run in event.runs if event.no_lone_seats and not is_free_to_choose else []:
        for block in [list(part) for picked, part in groupby(run, picks.__contains__) if picked]:
            is_unavoidable = all(leaves_lone_seat(run, free, other)
                                 for other in blocks(run, free, len(block)))
            refuse_if(leaves_lone_seat(run, free - set(picks), block) and not is_unavoidable,
                      "leaves_lone_seat")


def is_there(event, seat):
    return event.seat_map.get(seat.name) is seat


def seat_to_follow(event, request):
    last = event.seat_map.get(request["after"])
    refuse_invalid(after=not last)
    refuse_invalid(
        after=any(is_there(event, seat) for seat in event.runs[last.run][last.position + 1:]),
        row=request.get("row", last.row) != last.row,
        option=request.get("option", last.option) != last.option)
    return last


def add_seats(event, request):
    refuse_invalid(event=not event.seats)
    labels = request.get("labels")
    if not labels:
        step = 1 if request["from"] <= request["to"] else -1
        labels = range(request["from"], request["to"] + step, step)
    last = seat_to_follow(event, request) if "after" in request else Seat(
        len(event.runs), -1, None, request["row"], request.get("option"))
    names, option = [f"{last.row}-{label}" for label in labels], last.option
    refuse_invalid(labels=len(set(names) - set(event.seat_map)) < len(names))
    if option and option not in event.price_classes():
        refuse_if(any(r.has_or_wants(option) for r in event.having(*LIVE)), "in_use", option=option)
        event.options.setdefault(option, Option())
    if last.run == len(event.runs):
        event.runs.append([])
    run = event.runs[last.run]
    for name in names:
        holes = [seat.position for seat in run[last.position + 1:] if seat.name == name]
        last = Seat(last.run, min(holes, default=len(run)), name, last.row, option)
        run[last.position:last.position + 1] = [last]
        event.seat_map[name] = last
    event.log("event", request)
    return {"added": len(names)}


def seats_to_change(event, request, must_be_untaken):
    seats = named_seats(event, request)
    refuse_invalid(event=not event.seats, seats=seats is None)
    taken = [seat.name for seat in seats if seat in owners(event)]
    refuse_if(taken and must_be_untaken, "in_use", seats=taken[:100])
    return seats


def block_seats(event, request):
    for seat in seats_to_change(event, request, request.get("blocked", True)):
        seat.blocked = request.get("blocked", True)
    event.log("event", request)


def remove_seats(event, request):
    seats, classes = seats_to_change(event, request, True), event.price_classes()
    for seat in seats:
        del event.seat_map[seat.name]
    for name in classes - event.price_classes():
        event.options[name].capacity = 0
    event.log("event", request)
    return {"removed": len(seats)}
