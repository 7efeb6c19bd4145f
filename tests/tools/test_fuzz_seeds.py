"""A fuzzer seldom spells a name by chance, so the seeds must have them all."""

import re
from pathlib import Path

from harness.schema import printed_schema

SEEDS = Path(__file__).resolve().parents[1] / "fuzz/seeds/request"


def test_the_seeds_name_every_op_and_field_of_a_request() -> None:
    requests = {name.removesuffix("_request"): value["properties"]
                for name, value in printed_schema()["$defs"].items()
                if name.endswith("_request") and "properties" in value}
    named = {word for seed in SEEDS.iterdir()
             for word in re.findall(r'"(\w+)"', seed.read_text(errors="replace"))}

    assert "hold" in requests
    assert {*requests, *(field for fields in requests.values() for field in fields)} <= named
