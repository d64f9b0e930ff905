"""Writes the document matrix of JSON Lines files with scikit-learn: matrix.py OUTPUT INPUT..."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import scipy.io
from sklearn.feature_extraction.text import CountVectorizer


def texts(paths: list[str]) -> Iterator[str]:
    for path in paths:
        with open(path, encoding="utf-8") as lines:
            for line in lines:
                yield json.loads(line)["text"]


def main(output: str, paths: list[str]) -> None:
    vectorizer = CountVectorizer(token_pattern=r"\w+")
    scipy.io.mmwrite(output, vectorizer.fit_transform(texts(paths)))
    Path(output + ".words").write_text("\n".join(vectorizer.get_feature_names_out()), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
