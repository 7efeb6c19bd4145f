"""headcount import. How each kind of file is read is in tests/unit/test_codefile.c."""

import json
import time
import zipfile

import pytest
from contract import new_pool
from terminal import on_terminal, running

from harness import RedisServer, Site, run_headcount, unique, wait_until

CODES = ["007", "7", "Ä-€1", "a b", 'q"t', "x,y;z", "back\\slash'"]


def stored(site, event):
    done = site.run("export", "--codes", "--json", event)
    assert done.returncode == 0, done.stderr
    return [json.loads(line)["code"] for line in done.stdout.splitlines()]


def numbered(path, count):
    """Writes codes whose order in the file is not their order by name."""
    codes = [f"K{n * 7919 % 1_000_003:07}" for n in range(count)]
    path.write_text("\n".join(codes))
    return codes


def table(separator, line_end="\n", above=""):
    rows = [["No.", " CODE ", "Note"]] + [[str(n), c, "x"] for n, c in enumerate(CODES)]
    quoted = [separator.join('"' + cell.replace('"', '""') + '"' for cell in row) for row in rows]
    return above + line_end.join(quoted) + line_end


def queued(site):
    return site.producer.redis.lrange(site.producer.key("requests"), 0, -1)


@pytest.mark.parametrize("content", [
    pytest.param('007\n\n 7\t\nÄ-€1\r\na b\rq"t\n"x,y;z"\nback\\slash\''.encode(), id="list"),
    pytest.param(table(",", "\r\n").encode("utf-8-sig"), id="commas, marked UTF-8"),
    pytest.param(table(";", "\r\n;;\r\n", "Spring;;\r\n").encode(), id="titled"),
    pytest.param(table("\t", "\r").encode("utf-16"), id="tabs, UTF-16"),
])
def test_each_form_gives_the_same_pool(shared_site, tmp_path, content):
    event = unique()
    (tmp_path / "codes").write_bytes(content)
    done = shared_site.run("import", event, tmp_path / "codes", "--as-is")
    assert (done.returncode, done.stdout) == (0, "7 added, 0 duplicates\n"), done.stderr
    assert stored(shared_site, event) == CODES
    assert shared_site.producer.ask(event=event, quantity=7)["codes"] == CODES


def test_running_again_adds_only_what_is_missing(shared_site):
    event = unique()
    first = shared_site.run("import", event, "-", input="A1\nB2\nA1\n")
    assert (first.stdout, first.stderr) == ("2 added, 1 duplicate\n", "")
    again = shared_site.run("import", event, "-", input="A1\nb2\nC3\n")
    assert again.stdout == "1 added, 2 duplicates (1 differed only by letter case)\n"
    assert stored(shared_site, event) == ["A1", "B2", "C3"]


def test_case_sensitive_pool_and_named_column(shared_site):
    event = unique()
    done = shared_site.run("import", "--case-sensitive", "--column", "key", event, "-",
                           input="code,Key\n1,ab\n2,AB\n")
    assert done.stdout == "2 added, 0 duplicates\n"
    assert stored(shared_site, event) == ["ab", "AB"]


def test_a_comment_is_never_handed_out(shared_site):
    event = unique()
    shared_site.run("import", event, "-", input="# batch 1\n#\nAAA-1\nBBB-2\n")
    assert stored(shared_site, event) == ["AAA-1", "BBB-2"]


def test_only_the_free_codes_of_an_export_are_added(shared_site, producer):
    pool, copy = new_pool(producer, "ABCDEF"), unique()
    pool.register(quantity=3)
    pool.redeem(code="A")
    pool.cancel(pool.register())
    exported = shared_site.run("export", "--codes", pool.name).stdout
    done = shared_site.run("import", copy, "-", input=exported)
    assert stored(shared_site, copy) == ["E", "F"]
    assert done.stdout == (
        "2 added, 0 duplicates, 4 left out as not free (2 issued, 1 redeemed, 1 void)\n")


def test_reads_the_encoding_that_it_is_told(shared_site, tmp_path):
    event = unique()
    (tmp_path / "codes").write_text("ВЕСНА-1\n", "cp1251")
    done = shared_site.run("import", "--encoding", "windows-1251", event, tmp_path / "codes")
    assert (done.stderr, stored(shared_site, event)) == ("", ["ВЕСНА-1"])


def test_refuses_a_workbook(shared_site, tmp_path):
    with zipfile.ZipFile(tmp_path / "codes", "w") as workbook:
        for name in "[Content_Types].xml", "_rels/.rels", "xl/workbook.xml":
            workbook.writestr(name, "<?xml version='1.0'?>")
    done = shared_site.run("import", unique(), tmp_path / "codes")
    assert done.returncode == 2 and "save a workbook as CSV" in done.stderr


def test_a_bad_last_row_adds_nothing(shared_site):
    event = unique()
    rows = "".join(f"{n},C{n}\n" for n in range(20_000))
    done = shared_site.run("import", event, "-", input=f"n,code\n{rows}last,\n")
    assert (done.returncode, done.stdout) == (2, "")
    assert "line 20002: the row has no code; nothing was added" in done.stderr
    assert shared_site.producer.ask(op="get_event", event=event)["status"] == "unknown_event"


def test_refuses_the_wrong_event_or_file(shared_site, producer, tmp_path):
    for arguments, cause in [
        ([producer.new_event(capacity=5), "-"], "is not a code pool"),
        (["--case-sensitive", producer.new_event(codes=True), "-"], "ignores letter case"),
        (["--expires", "20300901", unique(), "-"], "--expires looks like a date"),
        (["x" * 256, "-"], "255"),
        ([unique(), tmp_path / "missing"], "missing: No such file"),
        ([unique(), tmp_path], "Is a directory"),
    ]:
        done = shared_site.run("import", *arguments, input="A1\n")
        assert done.returncode == 2 and cause in done.stderr, done.stderr


def test_keeps_the_order_and_shows_progress_on_a_terminal(shared_site, tmp_path):
    event = unique()
    codes = numbered(tmp_path / "codes", 10_000)
    shown = on_terminal(shared_site.settings, "import", event, tmp_path / "codes")
    assert "\r8000 of 10000 codes (80%)" in shown
    assert shown.endswith("\r\033[K10000 added, 0 duplicates\r\n")
    assert stored(shared_site, event) == codes


def test_gives_up_and_names_the_cause(site):
    done = site.run("import", "--timeout", "0.1", "pool", "-", input="A1\n")
    assert done.returncode == 2
    assert "no daemon holds the lease" in done.stderr


def test_pushes_the_same_request_again_when_redis_loses_it(database, tmp_path):
    codes = numbered(tmp_path / "codes", 10)
    with RedisServer() as redis, Site(database, redis) as site:
        site.migrate()
        with running(site.settings, "import", "pool", tmp_path / "codes") as command:
            first = wait_until(lambda: queued(site))[0]
            redis.restart()
            assert wait_until(lambda: queued(site))[0] == first
            site.start()
            assert command.finish() == 0
            assert command.output == "10 added, 0 duplicates\n"
        assert stored(site, "pool") == codes


@pytest.mark.slow
def test_outlasts_a_locked_pool_in_order(site, tmp_path):
    """The lock lasts until the first pushes are answered `busy`, and others follow silence."""
    site.start()
    event = site.producer.new_event(codes=True)
    codes = numbered(tmp_path / "codes", 50_000)

    def answered():
        return int(site.producer.redis.hget(site.producer.key("state"), "answered"))

    with running(site.settings, "import", event, tmp_path / "codes") as command:
        wait_until(lambda: site.value("SELECT COUNT(*) FROM headcount_codes"))
        with site.locked(event):
            before = answered()
            wait_until(lambda: answered() > before + 8)
        assert command.finish() == 0
        assert command.output == "50000 added, 0 duplicates\n"
    assert stored(site, event) == codes


@pytest.mark.slow
def test_an_interrupted_import_is_finished_by_the_next(site, tmp_path):
    site.start()
    codes = numbered(tmp_path / "codes", 50_000)
    with running(site.settings, "import", "pool", tmp_path / "codes"):
        wait_until(lambda: site.value("SELECT COUNT(*) FROM headcount_codes"))
    site.producer.wait_drained()
    had = site.value("SELECT COUNT(*) FROM headcount_codes")
    assert 0 < had < len(codes)
    done = site.run("import", "pool", tmp_path / "codes")
    assert done.stdout == f"{len(codes) - had} added, {had} duplicates\n"
    assert stored(site, "pool") == codes


@pytest.mark.slow
def test_a_million_codes_cost_as_much_each_as_a_tenth_of_them(site, tmp_path):
    """Counts the rows that the server reads, which a busy machine does not change."""
    site.start()
    rows_read = {}
    for count in 100_000, 1_000_000:
        codes = numbered(tmp_path / "codes", count)
        before, started = sum(site.database.status("Handler_read%").values()), time.monotonic()
        done = run_headcount("import", count, tmp_path / "codes", settings=site.settings)
        assert done.stdout == f"{count} added, 0 duplicates\n", done.stderr
        rows_read[count] = sum(site.database.status("Handler_read%").values()) - before
        print(f"{count} codes: {time.monotonic() - started:.1f} s, {rows_read[count]} rows read")
    assert rows_read[1_000_000] < 15 * max(rows_read[100_000], 100_000)
    assert stored(site, 1_000_000) == codes
