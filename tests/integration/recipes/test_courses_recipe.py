import json
import random
from collections import Counter, defaultdict

import pytest
from racing import race, tally

PAGE = "recipes/courses.md"


@pytest.fixture
def term(page):
    """With one seat in each section."""
    for section, (course, credits, _, times) in page.SECTIONS.items():
        page.SECTIONS[section] = course, credits, 1, times
    assert page.open_term().ok
    return page


def enrolled(term, student, section):
    result = term.enrol(None, student, [section])
    return student, result.reply["steps"][0]["registration"], section


def test_ranked_choices_clashes_credits_and_drops(term):
    results = race(lambda n: term.enrol(f"e{n}", f"s{n}", ["maths-a", "maths-b"]), range(10))
    assert tally(results) == {"ok": 2, "full": 8}
    got = {step["data"]["section"]: step for result in results if result.ok
           for step in result.reply["steps"]}
    ann, bob = got["maths-a"]["user"], got["maths-b"]["user"]
    assert term.enrol(None, ann, ["art-a"], overload=True).reply["option"] == "mon-9/6"
    assert term.enrol(None, ann, ["maths-b"], overload=True).reply["option"] == "maths"
    assert term.enrol(None, bob, ["law-a"]).reply["option"] == "standard"

    dropping = term.drop(bob, got["maths-b"]["registration"], "maths-b")
    assert sum(result.ok for result in race(term.client.ask, [dropping] * 4)) == 1
    assert term.enrol(None, bob, ["law-a"]).ok
    assert term.enrol(None, bob, ["maths-b"]).status == "user_limit"
    assert term.enrol(None, bob, ["maths-b"], overload=True).ok


def test_a_swap_keeps_the_rules_and_a_waiter_keeps_its_slot(term):
    ann, bob = enrolled(term, "ann", "maths-a"), enrolled(term, "bob", "maths-b")
    art, law = enrolled(term, "bob", "art-a"), enrolled(term, "cy", "law-a")
    assert term.swap(None, art, law).reply["option"] == "standard"
    assert term.swap(None, ann, bob).reply["option"] == "mon-9/6"
    assert term.swap(None, ann, (*bob[:2], "law-a")).status == "wrong_state"

    assert term.wait_for("w1", "dee", "maths-a").status == "waiting"
    assert term.wait_for("w2", "eve", "maths-b").status == "waiting"
    assert term.client.ask(term.drop(*art)).ok
    assert term.enrol(None, "dee", ["art-a"]).status == "user_limit"
    swaps = race(lambda n: term.swap(f"swap-{n}", ann, bob), range(5))
    assert tally(swaps) == {"ok": 1, "wrong_state": 4}
    assert term.client.get_event("term").reply["waiting"] == 2

    [swap] = filter(None, swaps)
    assert term.client.ask(term.drop("bob", f"{swap.id}.4", "maths-a")).ok
    assert term.client.get_registration("term", "w1").status == "confirmed"


def test_no_mix_of_requests_breaks_a_rule(page, clock):
    page.SECTIONS.update({f"c{n}": (f"course{n % 6}", [2, 5, 6][n % 3], 2, [f"t{n % 4}"])
                          for n in range(12)})
    sections = [f"c{n}" for n in range(12)]
    assert page.open_term().ok

    def enrolments():
        return [(row["user"], name, json.loads(row["data"])["section"])
                for name, row in clock.site.roster("term").items() if row["status"] == "confirmed"]

    def act(seed):
        dice = random.Random(seed)
        student = f"s{dice.randrange(12)}"
        action = dice.choice(["enrol", "wait"] + ["drop", "swap", "swap"] * (len(taken) > 1))
        return action, {
            "enrol": lambda: page.enrol(None, student, dice.sample(sections, 3)),
            "wait": lambda: page.wait_for(f"w{seed}", student, dice.choice(sections)),
            "drop": lambda: page.client.ask(page.drop(*dice.choice(taken))),
            "swap": lambda: page.swap(None, *dice.sample(taken, 2))}[action]().ok

    taken, succeeded = [], set()
    for turn in range(12):
        succeeded |= {action for action, ok in race(act, range(30 * turn, 30 * turn + 30)) if ok}
        taken = enrolments()
        assert max(Counter(section for _, _, section in taken).values()) <= 2
        timetables = defaultdict(list)
        for student, _, section in taken:
            timetables[student].append(page.SECTIONS[section])
        for timetable in timetables.values():
            used = [name for course, _, _, times in timetable for name in (course, *times)]
            assert len(used) == len(set(used))
            assert sum(credits for _, credits, _, _ in timetable) <= 10
    assert succeeded == {"enrol", "wait", "drop", "swap"}
