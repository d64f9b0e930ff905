"""Writes one table as Parquet and in the variants of Arrow: write.py FOLDER [ROWS]."""

import datetime
import decimal
import pathlib
import random
import sys
import uuid
from collections.abc import Callable

import polars
import pyarrow as pa
import pyarrow.parquet

WORDS = ["pears", "plums ripen", "é", "", " late ", 'a "quoted" word', "a string of more than twelve bytes"]


def make_table(rows: int) -> pa.Table:
    chance = random.Random(1)

    def some(make: Callable[[], object]) -> object:
        return None if chance.random() < 0.15 else make()

    def word() -> str:
        return chance.choice(WORDS)

    def words() -> list[object]:
        return [some(word) for _ in range(chance.randrange(4))]

    def number(bits: int) -> Callable[[], int]:
        return lambda: chance.randrange(-(1 << bits), 1 << bits)

    point = pa.struct([("x", pa.int32()), ("name", pa.string())])
    columns: dict[str, tuple[pa.DataType, Callable[[], object]]] = {
        "text": (pa.string(), word),
        "large": (pa.large_string(), word),
        "view": (pa.string_view(), lambda: word() + str(chance.randrange(1000))),
        "label": (pa.dictionary(pa.int8(), pa.string()), word),
        "bytes": (pa.binary(), lambda: chance.choice([b"\xff", b"a ", b"a", b""])),
        "pair": (pa.binary(2), lambda: chance.choice([b"\0\1", b"\0 "])),
        "uuid": (pa.uuid(), lambda: uuid.UUID(int=chance.getrandbits(128))),
        "flag": (pa.bool_(), lambda: chance.random() < 0.5),
        "small": (pa.int8(), number(7)),
        "whole": (pa.int64(), number(30)),
        "huge": (pa.uint64(), lambda: chance.getrandbits(64)),
        "single": (pa.float32(), chance.random),
        "double": (pa.float64(), lambda: chance.choice([chance.random(), 0.1, -12.25, 1e30, float("nan")])),
        "price": (pa.decimal128(20, 2), lambda: decimal.Decimal(number(40)()).scaleb(-2)),
        "day": (pa.date32(), number(14)),
        "clock": (pa.time64("us"), lambda: datetime.time(chance.randrange(24), 0, 1, 500)),
        "local": (pa.timestamp("s"), number(30)),
        "instant": (pa.timestamp("ns", "Europe/Oslo"), number(60)),
        "wait": (pa.duration("ms"), number(20)),
        "nothing": (pa.null(), lambda: None),
        "tags": (pa.list_(pa.string()), words),
        "sizes": (pa.large_list(pa.int16()), lambda: [some(number(9)) for _ in range(chance.randrange(3))]),
        "place": (point, lambda: {"x": some(number(9)), "name": some(word)}),
        "route": (pa.list_(point), lambda: [some(lambda: {"x": 1, "name": word()}) for _ in words()]),
        "notes": (pa.map_(pa.string(), pa.string()), lambda: [("k", some(word))]),
        "pages": (pa.list_(pa.list_(pa.string())), lambda: [some(words) for _ in words()]),
    }
    arrays = {name: pa.array([some(make) for _ in range(rows)], kind) for name, (kind, make) in columns.items()}
    arrays["vector"] = pa.array([[chance.randrange(9), 0.5] for _ in range(rows)], pa.list_(pa.float32(), 2))
    return pa.table(arrays)


def main(folder: pathlib.Path, rows: int) -> None:
    table = make_table(rows)
    pyarrow.parquet.write_table(table, folder / "table.parquet", store_schema=False)
    for name, new, codec in [("stream", pa.ipc.new_stream, None), ("lz4", pa.ipc.new_file, "lz4")]:
        with new(folder / f"{name}.arrow", table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)) as out:
            out.write_table(table, max_chunksize=rows * 2 // 3)

    # Each batch brings its own dictionary, or adds to the last.
    options = pa.ipc.IpcWriteOptions(compression="zstd", emit_dictionary_deltas=True)
    with pa.ipc.new_stream(folder / "zstd.arrow", table.schema, options=options) as out:
        for start, end in [(0, 2), (2, rows // 2), (rows // 2, rows)]:
            seen = table["label"].cast(pa.string())[0 if end < rows else start : end].to_pylist()
            labels = pa.array(seen, table.schema.field("label").type)[start - end :]
            out.write_table(table[start:end].set_column(3, "label", labels))

    few = polars.from_arrow(table.select(["text", "view", "label", "double", "tags", "place"]))
    polars.DataFrame(few).write_ipc(folder / "polars.arrow")


main(pathlib.Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 24)
