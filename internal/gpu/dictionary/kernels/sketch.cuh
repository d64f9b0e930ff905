// Bounds the counts of n-grams from above, in cells that several share.

static __device__ bool startsGram(const u32 *ranks, u32 length) {
  if (ranks[0] & noStart) return false;
  for (u32 k = 1; k < length; k++) {
    if (ranks[k] & isBreak) return false;
  }
  return true;
}

// cellOf is the hash of internal/words/ngram. A sketch that stays on the device needs no hashOf.
static __device__ u64 cellOf(const u32 *ranks, u32 length, const u32 *hashOf, u64 bits) {
  u64 sum = 0;
  for (u32 k = 0; k < length; k++) {
    u32 rank = ranks[k] & rankMask;
    sum = (sum + (hashOf ? hashOf[rank] : mix(1, rank))) * 0x9E3779B97F4A7C15;
  }
  return sum >> (64 - bits);
}

// fillSketch fills so many of the 2^bits cells, from firstCell on.
KERNEL fillSketch(const u32 *ranks, u64 count, u64 length, const u32 *hashOf, u64 bits, u64 firstCell, u64 cellCount,
                  u32 *cells) {
  EACH(k, count) {
    if (!startsGram(ranks + k, length)) continue;
    u64 cell = cellOf(ranks + k, length, hashOf, bits) - firstCell;
    if (cell < cellCount) atomicAdd(&cells[cell], 1u);
  }
}

// markCells sets a bit for each cell that reaches the threshold, and counts those.
KERNEL markCells(const u32 *cells, u64 cellCount, u64 threshold, u32 *passing, Status *status) {
  u64 found = 0;
  EACH(k, cellCount / 32) {
    u32 marks = 0;
    for (int bit = 0; bit < 32; bit++) marks |= (u32)(cells[32 * k + bit] >= threshold) << bit;
    passing[k] = marks;
    found += __popc(marks);
  }
  if (found) atomicAdd(&status->markedCells, found);
}
