// Sums the pairs of words that stand near each other, by sorting a key for each.

constexpr u64 noPair = ~0ull;

struct __align__(16) PairCell {
  u32 left, right;
  u64 sum;
};

// keysOfPairs gives each place width keys: reach for the words after it, and the others for
// those before. A pair counts unless its earlier word is borrowed. The sequence has
// earlier ranks before those given.
KERNEL keysOfPairs(const u32 *ranks, u64 earlier, const u32 *places, u64 count, u64 width, u64 reach, u64 low,
                   u64 idBits, const u32 *weightOf, u64 *keys, u32 *weights) {
  EACH(k, count) {
    const u32 place = places[(u32)k / (u32)width], side = (u32)k % (u32)width, *at = ranks + place, left = *at;
    const bool isAfter = side < reach;
    const u32 gap = isAfter ? side : side - reach;
    u32 right = isAfter || earlier + place > gap ? 0 : isBreak;
    for (u32 step = 0; step <= gap && !(right & isBreak); step++) right = *(isAfter ? ++at : --at);
    bool isPair = !(right & isBreak) && !((isAfter ? left : right) & noStart);
    keys[k] = isPair ? ((left & rankMask) - low) << idBits | (right & rankMask) : noPair;
    if (weights) weights[k] = weightOf[gap];
  }
}

// A group is the keys that one thread adds up.
constexpr int groupSize = 16;

static __device__ u64 groupsIn(u64 count) { return (count + groupSize - 1) / groupSize; }

static __device__ u64 endOfGroup(u64 group, u64 count) {
  u64 end = (group + 1) * groupSize;
  return end < count ? end : count;
}

static __device__ bool startsCell(const u64 *keys, u64 k) { return keys[k] != noPair && (k == 0 || keys[k] != keys[k - 1]); }

KERNEL measureCells(const u64 *keys, u64 count, u64 *sizes) {
  EACH(group, groupsIn(count)) {
    u64 size = 0;
    for (u64 k = group * groupSize; k < endOfGroup(group, count); k++) size += startsCell(keys, k);
    sizes[group] = size;
  }
}

// sumCells is given the prefix sums of measureCells, and cells that are zero.
KERNEL sumCells(const u64 *keys, const u32 *weights, u64 count, const u64 *cellsBefore, u64 low, u64 idBits,
                PairCell *cells) {
  EACH(group, groupsIn(count)) {
    PairCell *cell = cells + cellsBefore[group] - 1;
    u64 sum = 0;
    for (u64 k = group * groupSize; k < endOfGroup(group, count) && keys[k] != noPair; k++) {
      if (startsCell(keys, k)) {
        if (sum) atomicAdd(&cell->sum, sum);
        cell++;
        cell->left = (keys[k] >> idBits) + low;
        cell->right = keys[k] & ((1ull << idBits) - 1);
        sum = 0;
      }
      sum += weights ? weights[k] : 1;
    }
    if (sum) atomicAdd(&cell->sum, sum);
  }
}

// sumMarginals adds up each word's weights as the earlier word of a pair, and as the later.
KERNEL sumMarginals(const u32 *ranks, u64 earlier, u64 count, u64 reach, const u32 *weightOf, u64 *sums) {
  EACH(k, count) {
    const u32 *at = ranks + k;
    if (*at & isBreak) continue;
    u64 asEarlier = 0, asLater = 0;
    for (int gap = 0; gap < (int)reach && !(*at & noStart) && !(at[gap + 1] & isBreak); gap++) asEarlier += weightOf[gap];
    for (int gap = 0; gap < (int)reach && earlier + k > (u64)gap && !(at[-gap - 1] & isBreak); gap++) {
      if (!(at[-gap - 1] & noStart)) asLater += weightOf[gap];
    }
    atomicAdd(&sums[2 * (*at & rankMask)], asEarlier);
    atomicAdd(&sums[2 * (*at & rankMask) + 1], asLater);
  }
}
