#!/usr/bin/env python3
"""Adds up the values of each key. It serves as a combiner too."""

import sys
from itertools import groupby
from operator import itemgetter


def main() -> None:
    pairs = (line.split(b"\t") for line in sys.stdin.buffer)
    for key, group in groupby(pairs, key=itemgetter(0)):
        total = sum(int(value) for _, value in group)
        sys.stdout.buffer.write(b"%s\t%d\n" % (key, total))


if __name__ == "__main__":
    main()
