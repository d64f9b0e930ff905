#!/usr/bin/env python3
"""Keeps each station's two hottest days, which the secondary sort puts first."""

import sys
from itertools import groupby, islice


def main() -> None:
    for _, readings in groupby(sys.stdin, key=lambda line: line.split("\t")[0]):
        sys.stdout.writelines(islice(readings, 2))


if __name__ == "__main__":
    main()
