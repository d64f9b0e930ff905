"""Stores JSON Lines as Parquet, with pyarrow's defaults and 1,000 rows a group."""

import sys

import pyarrow.json
import pyarrow.parquet


def main(source: str, target: str) -> None:
    pyarrow.parquet.write_table(pyarrow.json.read_json(source), target, row_group_size=1000)


if __name__ == "__main__":
    main(*sys.argv[1:])
