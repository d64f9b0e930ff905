// One pass of a stable radix sort of 64-bit keys with 32-bit values, or none.

constexpr int digitBits = 8, digits = 1 << digitBits, digitsInGroup = 16;
constexpr int tileSize = 3072; // the keys of one block
constexpr int sortThreads = THREADS(256), warps = sortThreads / lanes;
constexpr int keysPerThread = tileSize / sortThreads;

static __device__ u32 digitOf(u64 key, u64 shift) { return key >> shift & (digits - 1); }

// countDigits fills a table with a row for each digit and a column for each tile.
KERNEL countDigits(const u64 *keys, u64 count, u64 shift, u64 *table) {
  __shared__ u32 counts[digits];
  for (int digit = threadIdx.x; digit < digits; digit += sortThreads) counts[digit] = 0;
  __syncthreads();
#pragma unroll
  for (int k = 0; k < keysPerThread; k++) {
    u64 at = blockIdx.x * (u64)tileSize + k * sortThreads + threadIdx.x;
    if (at < count) atomicAdd(&counts[digitOf(keys[at], shift)], 1u);
  }
  __syncthreads();
  for (int digit = threadIdx.x; digit < digits; digit += sortThreads) {
    table[digit * (u64)gridDim.x + blockIdx.x] = counts[digit];
  }
}

// lanesWith returns a bit for each lane of the warp that has the same digit.
static __device__ u32 lanesWith(u32 digit) {
  u32 same = __ballot_sync(~0u, true);
#pragma unroll
  for (int bit = 0; bit < digitBits; bit++) {
    bool isSet = digit >> bit & 1;
    u32 set = __ballot_sync(~0u, isSet);
    same &= isSet ? set : ~set;
  }
  return same;
}

// moveByDigit sorts each tile in shared memory, so that it writes neighbours together,
// to where the prefix sums of countDigits' table say. One tile needs no table.
KERNEL __launch_bounds__(256, 3) moveByDigit(const u64 *keys, const u32 *values, u64 count, u64 shift,
                                             const u64 *table, u64 *movedKeys, u32 *movedValues) {
  __shared__ u64 tileKeys[tileSize];
  __shared__ u32 tileValues[tileSize];
  __shared__ u32 ofWarp[warps][digits]; // how many keys, and then where they go in the tile
  __shared__ u32 ofDigit[digits], ofGroup[digits / digitsInGroup];
  __shared__ u32 distance[digits]; // from a place in the tile to that in the result

  const u64 first = blockIdx.x * (u64)tileSize;
  const u32 size = count - first < tileSize ? count - first : tileSize;
  const u32 warp = threadIdx.x / lanes, lane = threadIdx.x % lanes, own = warp * lanes * keysPerThread + lane;
  for (int digit = lane; digit < digits; digit += lanes) ofWarp[warp][digit] = 0;
  for (int group = threadIdx.x; group < digits / digitsInGroup; group += sortThreads) ofGroup[group] = 0;
  __syncthreads();

  // The last tile is filled up with keys that stay at its end.
  u64 key[keysPerThread];
  u32 earlier[keysPerThread];
#pragma unroll
  for (int k = 0; k < keysPerThread; k++) key[k] = own + k * lanes < size ? keys[first + own + k * lanes] : ~0ull;
#pragma unroll
  for (int k = 0; k < keysPerThread; k++) {
    u32 digit = digitOf(key[k], shift), same = lanesWith(digit), lower = same & ((1u << lane) - 1);
    earlier[k] = ofWarp[warp][digit] + __popc(lower);
    __syncwarp();
    if (lower == 0) ofWarp[warp][digit] += __popc(same);
    __syncwarp();
  }
  __syncthreads();

  for (int digit = threadIdx.x; digit < digits; digit += sortThreads) {
    u32 total = 0;
    for (int w = 0; w < warps; w++) total += ofWarp[w][digit];
    ofDigit[digit] = total;
    atomicAdd(&ofGroup[digit / digitsInGroup], total);
  }
  __syncthreads();
  for (int digit = threadIdx.x; digit < digits; digit += sortThreads) {
    u32 start = 0;
    for (int group = 0; group < digit / digitsInGroup; group++) start += ofGroup[group];
    for (int lower = digit / digitsInGroup * digitsInGroup; lower < digit; lower++) start += ofDigit[lower];
    distance[digit] = table ? table[digit * (u64)gridDim.x + blockIdx.x] - start : 0;
    for (int w = 0; w < warps; w++) {
      u32 held = ofWarp[w][digit];
      ofWarp[w][digit] = start;
      start += held;
    }
  }
  __syncthreads();

#pragma unroll
  for (int k = 0; k < keysPerThread; k++) {
    if (own + k * lanes >= size) continue;
    u32 at = ofWarp[warp][digitOf(key[k], shift)] + earlier[k];
    tileKeys[at] = key[k];
    if (values) tileValues[at] = values[first + own + k * lanes];
  }
  __syncthreads();
  for (u32 at = threadIdx.x; at < size; at += sortThreads) {
    u32 to = at + distance[digitOf(tileKeys[at], shift)];
    movedKeys[to] = tileKeys[at];
    if (values) movedValues[to] = tileValues[at];
  }
}
