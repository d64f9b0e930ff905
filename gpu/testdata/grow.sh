#!/bin/bash
# grow.sh DIR SEED.jsonl… makes the corpus of make bench-gpu: of 120 MB of seed,
# 20 GB of text, and 10 GB of JSON Lines with the same as Parquet. It needs pyarrow.
set -euo pipefail

kit=$(dirname "$0") folder=$1
shift
mkdir -p "$folder/parquet"
"$kit/grow" -copies 84 -o "$folder/jsonl" "$@"
seq -f %04g 0 83 |
	xargs -P "$(nproc)" -I{} python3 "$kit/to_parquet.py" "$folder/jsonl/{}.jsonl" "$folder/parquet/{}.parquet"
"$kit/grow" -copies 175 -text -o "$folder/text" "$@"
