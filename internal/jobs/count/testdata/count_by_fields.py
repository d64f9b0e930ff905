"""What `reference.py count FILE` prints, in less time for a large file.

    count_by_fields.py FOLDER-WITH-REFERENCE FILE

No word holds white space, so the reference has to cut each distinct field only once.
"""

import importlib
import sys
from collections import Counter, defaultdict
from pathlib import Path


def main(folder: str, path: str) -> None:
    sys.path.insert(0, folder)
    reference = importlib.import_module("reference")
    by_times: dict[int, list[str]] = defaultdict(list)
    for field, times in Counter(reference.read(Path(path)).split()).items():
        by_times[times].append(field)
    counts: dict[str, int] = defaultdict(int)
    for times, fields in by_times.items():
        for word in reference.words(" ".join(fields)):
            counts[word] += times
    rows = "".join(f"{word}\t{count}\n" for word, count in sorted(counts.items()))
    sys.stdout.buffer.write(rows.encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
