"""Finds near copies in JSON Lines as `worker dedup --near` does: minhash.py datasketch|Daft OUTPUT INPUT..."""

import json
import multiprocessing
import os
import re
import sys
from collections.abc import Iterable

import numpy as np

NGRAM, BANDS, ROWS = 5, 14, 8
WORD = re.compile(r"\w+")

Links = list[tuple[int, int]]


def runs(text: str) -> list[bytes]:
    words = WORD.findall(text.lower())
    return [" ".join(words[at : at + NGRAM]).encode() for at in range(max(len(words) - NGRAM, 0) + 1)]


def sign_with_datasketch(path: str) -> list[tuple[str, object]]:
    from datasketch import LeanMinHash, MinHash

    with open(path, encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    signatures = MinHash.generator((runs(record["text"]) for record in records), num_perm=BANDS * ROWS)
    return [(record["id"], LeanMinHash(signature)) for record, signature in zip(records, signatures)]


def link_with_datasketch(signed: Iterable[list[tuple[str, object]]]) -> tuple[list[str], Links]:
    from datasketch import MinHashLSH

    index = MinHashLSH(num_perm=BANDS * ROWS, params=(BANDS, ROWS))
    names: list[str] = []
    links: Links = []
    for part in signed:
        for name, signature in part:
            links += ((len(names), other) for other in index.query(signature))
            index.insert(len(names), signature)
            names.append(name)
    return names, links


def sign_with_daft(path: str) -> tuple[list[str], np.ndarray]:
    os.environ["DO_NOT_TRACK"] = "true"  # or Daft reports each run to its makers
    import daft
    import pyarrow.json

    table = pyarrow.json.read_json(path)
    words = daft.Series.from_arrow(table["text"]).str.normalize(remove_punct=True, lowercase=True, white_space=True)
    signatures = words.minhash(BANDS * ROWS, NGRAM, hash_function="xxhash").to_arrow()
    return table["id"].to_pylist(), signatures.flatten().to_numpy().reshape(-1, BANDS, ROWS)


def link_with_numpy(signed: Iterable[tuple[list[str], np.ndarray]]) -> tuple[list[str], Links]:
    names, parts = zip(*signed)
    signatures = np.concatenate(parts)
    links: Links = []
    for band in range(BANDS):
        keys = np.ascontiguousarray(signatures[:, band]).view(f"V{4 * ROWS}").ravel()
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        later = np.flatnonzero(firsts[groups] != np.arange(len(keys)))
        links += zip(later.tolist(), firsts[groups[later]].tolist())
    return [name for part in names for name in part], links


def main(tool: str, output: str, paths: list[str]) -> None:
    with multiprocessing.Pool(len(os.sched_getaffinity(0))) as pool:
        if tool == "Daft":
            names, links = link_with_numpy(pool.imap(sign_with_daft, paths))
        else:
            names, links = link_with_datasketch(pool.imap(sign_with_datasketch, paths))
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
