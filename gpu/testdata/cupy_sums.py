"""Times each way that CuPy can sum a series to 1e8: cupy_sums.py roots|alternating."""

import statistics
import sys
import time
from collections.abc import Callable

import cupy

TERMS = 100_000_000
SERIES = {
    "roots": ("sqrt(x)", cupy.sqrt),
    "alternating": ("((long long)x & 1 ? 1.0 : -1.0) / x", lambda x: (x % 2 * 2 - 1) / x),
}


def median_seconds(form: Callable[[], cupy.ndarray]) -> float:
    times = []
    for _ in range(9):
        start = time.perf_counter()
        float(form())  # waits for the device
        times.append(time.perf_counter() - start)
    return statistics.median(times[2:])


def main() -> None:
    source, term = SERIES[sys.argv[1]]
    stored = cupy.arange(1, TERMS + 1, dtype=cupy.float64)
    terms = cupy.empty_like(stored)
    fused = cupy.fuse(kernel_name="fused")(lambda x: term(x))
    generate = cupy.ElementwiseKernel("", "float64 y", f"double x = i + 1; y = {source}", "make_terms")
    reduce = cupy.ReductionKernel("float64 x", "float64 y", source, "a + b", "y = a", "0", "sum_terms")
    forms: dict[str, Callable[[], cupy.ndarray]] = {
        "array expression": lambda: term(cupy.arange(1, TERMS + 1, dtype=cupy.float64)).sum(),
        "fuse, then sum, indexes stored": lambda: fused(stored).sum(),
        "ElementwiseKernel, then sum": lambda: generate(terms).sum(),
        "ReductionKernel, indexes stored": lambda: reduce(stored),
        "ReductionKernel by rows, indexes stored": lambda: reduce(stored.reshape(2000, -1), axis=1).sum(),
    }
    for seconds, name in sorted((median_seconds(form), name) for name, form in forms.items()):
        print(f"{seconds * 1e6:.0f}us {name}")


if __name__ == "__main__":
    main()
