#!/usr/bin/env python3
"""Fails if a test skipped for a reason that is not expected.

    check_skips.py EXPECTED-REASONS GO-TEST-EVENTS
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path


def skips(events: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each test that skipped, and the last line that it logged, which says why."""
    last_line: dict[str, str] = defaultdict(str)
    for event in map(json.loads, events):
        if "Test" not in event:
            continue
        test = f"{event['Package']} {event['Test']}"
        line = event.get("Output", "").strip()
        if line and not line.startswith(("=== ", "--- ")):
            last_line[test] = line
        if event["Action"] == "skip":
            yield test, last_line[test]


def main(expected_path: str, events_path: str) -> int:
    lines = Path(expected_path).read_text().splitlines()
    expected = [line for line in lines if line and not line.startswith("#")]
    with open(events_path, encoding="utf-8") as events:
        unexpected = [(test, why) for test, why in skips(events) if not any(reason in why for reason in expected)]
    for test, why in unexpected:
        print(f"unexpected skip: {test}: {why}", file=sys.stderr)
    if unexpected:
        print(f"Install what they need in .ci/run, or add the reason to {expected_path}.", file=sys.stderr)
    return 1 if unexpected else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
