// Prefix sums. Each warp goes through a strip of items in order, twice: first it adds up their
// sizes, and once those sums are scanned it tells each item the sum of all before it.

constexpr int lanes = THREADS(32);
constexpr u64 stripSize = 512;

template <class T> static __device__ T sumUpToLane(T own) {
#pragma unroll
  for (int back = 1; back < lanes; back *= 2) {
    T lower = __shfl_up_sync(~0u, own, back);
    if ((int)threadIdx.x % lanes >= back) own += lower;
  }
  return own;
}

// inStrips is the body of a kernel whose last parameters are count, strips and its result.
// Without a result it fills strips. One strip needs none to place its items.
template <class Size, class Place>
static __device__ void inStrips(u64 count, u64 *strips, const void *result, Size sizeOf, Place place) {
  const u32 lane = threadIdx.x % lanes;
  EACH(thread, (count + stripSize - 1) / stripSize * lanes) {
    const u64 strip = thread / lanes, first = strip * stripSize, end = first + stripSize < count ? first + stripSize : count;
    u64 sum = 0;
    if (!result) {
      for (u64 k = first + lane; k < end; k += lanes) sum += sizeOf(k);
      sum = sumUpToLane(sum);
      if (lane == lanes - 1) strips[strip] = sum;
      continue;
    }
    if (strips) sum = strips[strip];
    for (u64 row = first; row < end; row += lanes) {
      const u64 k = row + lane;
      const auto size = k < end ? sizeOf(k) : 0, upToOwn = sumUpToLane(size);
      if (k < end) place(k, sum + upToOwn - size, size);
      sum += __shfl_sync(~0u, upToOwn, lanes - 1);
    }
  }
}

KERNEL sumBefore(const u64 *numbers, u64 count, u64 *strips, u64 *sums) {
  inStrips(count, strips, sums, [&](u64 k) { return numbers[k]; }, [&](u64 k, u64 before, u64) { sums[k] = before; });
}
