#!/usr/bin/env python3
"""Writes "word<TAB>1" for each word, and counts the lines that have none."""

import sys


def main() -> None:
    blank_lines = 0
    for line in sys.stdin.buffer:
        words = line.lower().split()
        blank_lines += not words
        sys.stdout.buffer.writelines(word + b"\t1\n" for word in words)
    print(f"reporter:counter:lines,blank,{blank_lines}", file=sys.stderr)


if __name__ == "__main__":
    main()
