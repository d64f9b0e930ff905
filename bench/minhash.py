"""Finds near copies in JSON Lines as `worker dedup --near` does: minhash.py datasketch|Daft OUTPUT INPUT..."""

import json
import multiprocessing
import os
import re
import sys
from collections.abc import Iterable

NGRAM, BANDS, ROWS = 5, 14, 8
WORD = re.compile(r"\w+")

Links = Iterable[tuple[int, int]]


def runs(text: str) -> list[bytes]:
    words = WORD.findall(text.lower())
    return [" ".join(words[at : at + NGRAM]).encode() for at in range(max(len(words) - NGRAM, 0) + 1)]


def sign(path: str) -> list[tuple[str, object]]:
    from datasketch import LeanMinHash, MinHash

    with open(path, encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    signatures = MinHash.generator((runs(record["text"]) for record in records), num_perm=BANDS * ROWS)
    return [(record["id"], LeanMinHash(signature)) for record, signature in zip(records, signatures)]


def by_datasketch(paths: list[str]) -> tuple[list[str], Links]:
    from datasketch import MinHashLSH

    index = MinHashLSH(num_perm=BANDS * ROWS, params=(BANDS, ROWS))
    names: list[str] = []
    links: list[tuple[int, int]] = []
    with multiprocessing.Pool(len(os.sched_getaffinity(0))) as pool:
        for signed in pool.imap(sign, paths):
            for name, signature in signed:
                links += ((len(names), other) for other in index.query(signature))
                index.insert(len(names), signature)
                names.append(name)
    return names, links


def by_daft(paths: list[str]) -> tuple[list[str], Links]:
    os.environ.update(DO_NOT_TRACK="true", DAFT_PROGRESS_BAR="0")  # or it reports each run to its makers
    import daft
    import numpy as np

    words = daft.col("text").str.normalize(remove_punct=True, lowercase=True, white_space=True)
    signature = words.minhash(num_hashes=BANDS * ROWS, ngram_size=NGRAM, hash_function="xxhash")
    table = daft.read_json(paths).select("id", signature.alias("signature")).to_arrow()
    signatures = table["signature"].combine_chunks().flatten().to_numpy().reshape(-1, BANDS, ROWS)
    links: list[tuple[int, int]] = []
    for band in range(BANDS):
        keys = np.ascontiguousarray(signatures[:, band]).view(f"V{4 * ROWS}").ravel()
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        later = np.flatnonzero(firsts[groups] != np.arange(len(keys)))
        links += zip(later.tolist(), firsts[groups[later]].tolist())
    return table["id"].to_pylist(), links


def main(tool: str, output: str, paths: list[str]) -> None:
    names, links = {"datasketch": by_datasketch, "Daft": by_daft}[tool](paths)
    parents = list(range(len(names)))

    def first(at: int) -> int:
        while parents[at] != at:
            parents[at] = parents[parents[at]]
            at = parents[at]
        return at

    for one, other in links:
        earlier, later = sorted((first(one), first(other)))
        parents[later] = earlier
    with open(output, "w", encoding="utf-8") as out:
        out.write("document\toriginal\n")
        out.writelines(f"{name}\t{names[first(at)]}\n" for at, name in enumerate(names) if first(at) != at)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3:])
