"""The codes of a pool. Those in the states `void` and `expired` do not count in its capacity."""

from .replies import refuse_if, refuse_invalid, stated
from .state import TAKING, Code


def find_code(event, text):
    refuse_if(event.key(text) not in event.pool, "unknown_code")
    return event.pool[event.key(text)]


def codes_of(event, r, texts):
    """Those that a request names, which the registration must have now."""
    named = {find_code(event, text) for text in texts}
    refuse_if(named - set(r.codes if r.state in TAKING else []), "unknown_code")
    return named


def free_codes(event):
    return [code for code in event.pool.values() if code.state == "free"]


def status_of(event, code):
    is_over = event.reached(event.codes_expire_at) or event.reached(code.expires)
    return "expired" if is_over and code.state in ("free", "held", "issued") else code.state


def make_free(event, code):
    code.state, code.registration = "expired" if event.reached(code.expires) else "free", None


def give_back(event, r, codes, reuse=False):
    for code in codes if r.state in TAKING else []:
        if reuse or code.state == "held":
            make_free(event, code)
        else:
            code.state = "void"
    r.codes = [code for code in r.codes if code not in codes]


def issue(event, r):
    """Makes up a confirmed registration's codes to its quantity."""
    others = [code for code in free_codes(event) if code not in r.codes]
    r.codes = r.codes + others[:r.quantity - len(r.codes)]
    for code in r.codes:
        if code.state != "redeemed":
            code.state, code.registration = "issued", r.name


def expire_codes(event):
    due = sorted((code for code in free_codes(event) if event.reached(code.expires)),
                 key=lambda code: code.expires)
    for request_id in dict.fromkeys(code.added_by for code in due):
        for code in due:
            if code.added_by == request_id:
                code.state = "expired"
        event.log("code", "expiry")


def unredeem(event, request):
    code = find_code(event, request["code"])
    refuse_if(code.state not in ("issued", "redeemed"), "wrong_state", code=code.spelling,
              state=status_of(event, code), **stated(registration=code.registration))
    if code.state == "redeemed":
        code.state = "issued"
        event.log("code", request)


def add_codes(event, request):
    refuse_invalid(event=not event.codes)
    added = respelled = 0
    for text in map(str.strip, request["codes"]):
        if event.key(text) not in event.pool:
            event.pool[event.key(text)] = Code(text, request["id"], request.get("expires_at"))
            make_free(event, event.pool[event.key(text)])
            added += 1
        respelled += event.pool[event.key(text)].spelling != text
    if added:
        event.log("code", request)
    return stated(added=added, duplicates=len(request["codes"]) - added,
                  case_duplicates=respelled or None)


def void_codes(event, request):
    refuse_invalid(event=not event.codes)
    named = {event.pool.get(event.key(text)) for text in request["codes"]}
    voided = named.intersection(free_codes(event))
    for code in voided:
        code.state = "void"
    if voided:
        event.log("code", request)
    return {"voided": len(voided)}
