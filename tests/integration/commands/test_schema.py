"""`headcount schema` says what the daemon reads and writes. The docs' exchanges are held to it in
manual/test_docs.py."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from harness.daemon import headcount_binary
from harness.schema import mistakes, printed_schema
from operations.manual import documented_ops

ROOT = Path(__file__).resolve().parents[3]


def test_it_is_a_schema_whose_references_all_resolve():
    schema = printed_schema()
    Draft202012Validator.check_schema(schema)
    assert set(re.findall(r'"#/\$defs/(\w+)"', json.dumps(schema))) <= schema["$defs"].keys()


def test_it_has_the_documented_ops_and_fields():
    common = {"op", "id", "event", "reply_to", "deadline", "dry_run"}
    assert {name.removesuffix("_request"): value["properties"].keys() - common
            for name, value in printed_schema()["$defs"].items()
            if name.endswith("_request") and "properties" in value} == documented_ops()


@pytest.mark.parametrize("fields", [
    {}, {"op": "book", "event": "e"}, {"event": "e", "quantty": 2}, {"event": "e", "quantity": 0},
    {"event": "e", "user": ""}, {"op": "confirm", "event": "e"},
    {"op": "cancel", "event": "e", "registration": "r", "only_if": {"last_change": 1}},
    {"op": "set_event", "event": "e", "max_per_user": 0},
    {"op": "set_event", "event": "e", "options": {"vip": {"size": 1}}},
    {"op": "add_codes", "event": "e", "codes": []}, {"op": "all", "steps": []},
    {"op": "all", "steps": [{"event": "e", "id": "s"}]},
    {"op": "all", "steps": [{"op": "get_event", "event": "e"}]}], ids=json.dumps)
def test_it_refuses_what_the_daemon_finds_malformed(producer, fields):
    assert producer.ask(fields)["status"] == "invalid"
    assert mistakes("request", {"id": "r"} | fields)


def test_the_fields_of_replies_are_those_that_the_source_writes():
    def names(pattern, paths):
        return {name for path in paths for name in re.findall(pattern, path.read_text())}

    source = ROOT / "src/engine"
    written = names(r'\b(?:json_\w+|add_\w+)\(out, "(\w+)"',
                    [source / "protocol/render.c", source / "worker/batch_message.c"])
    [either] = names(r'json_raw\(out, \w+ \? "(\w+)" : "(\w+)"', [source / "protocol/render.c"])
    written |= set(either)
    written |= names(r'reply_add_\w+\([^;"]*"(\w+)"', source.glob("rules/**/*.c"))
    declared = names(r'\n    {"(\w+)"', [source / "protocol/reply_fields.c"])
    written = written - {"kept", "transfers"} | {"id"}  # Only a stored outcome has those two.
    assert written == declared, "declare each in src/engine/protocol/reply_fields.c"


def test_the_clients_generated_files_are_current():
    done = subprocess.run([sys.executable, "-B", ROOT / "clients/generate/generate.py",
                           headcount_binary(), "--check"], capture_output=True, text=True)
    assert done.returncode == 0, f"run ./dev generate:\n{done.stdout}{done.stderr}"
