"""TF-IDF with scikit-learn, of JSON Lines whose words stand between spaces.

tfidf.py write INPUT OUTPUT
tfidf.py compare MATRIX MATRIX
"""

import sys
from pathlib import Path

import scipy.io
from matrix import texts
from sklearn.feature_extraction.text import TfidfVectorizer


def write(path: str, output: str) -> None:
    vectorizer = TfidfVectorizer(analyzer=str.split, min_df=2, max_df=0.95)
    scipy.io.mmwrite(output, vectorizer.fit_transform(texts([path])))
    words = "".join(word + "\n" for word in vectorizer.get_feature_names_out())
    Path(output + ".words").write_text(words, encoding="utf-8")


def compare(path: str, other: str) -> None:
    gap = abs(scipy.io.mmread(path).tocsr() - scipy.io.mmread(other).tocsr()).max()
    if not gap <= 1e-9:
        sys.exit(f"{path} and {other} differ by {gap}")


if __name__ == "__main__":
    {"write": write, "compare": compare}[sys.argv[1]](sys.argv[2], sys.argv[3])
