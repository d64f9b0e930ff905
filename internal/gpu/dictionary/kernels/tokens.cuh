// Counts the tokens of a text in a hash table that lives on the device.
//
// A token is a run of ASCII letters, digits and bytes above 0x7F, with any
// ' . or , that stands between two such bytes. The first byte of a common Han
// or Hiragana character starts a new one. No word crosses a token's edge, so
// the host gets exact words by applying the word rule to each distinct token.

constexpr int keyWords = 3;
constexpr int longestKey = 8 * keyWords - 1;
constexpr int cacheSlots = 4096;

// A thread owns the tokens that start in its stretch. It looks at a window of
// 64 bytes, which begins a little earlier and holds any key that starts there.
constexpr int stretch = 32;
constexpr int lookBehind = 8;

constexpr u64 eachByte = 0x0101010101010101;
constexpr u64 topBits = 0x80 * eachByte;
constexpr u64 spaces = ' ' * eachByte;

// Key is a token padded with spaces, so none of its words is ever zero. A longer token
// lies among the long tokens. Its key's first word has its length, some of its hash and
// a lowest byte of zero, and the second has its place there, plus 1.
struct Key {
  u64 word[keyWords];
};

static __device__ bool isLong(const Key &key) { return (key.word[0] & 0xFF) == 0; }

struct __align__(32) Slot {
  Key key;
  u64 count;
};

// The host sees to it that a Table has room for a text of nothing but new tokens.
struct Table {
  Slot *slots;
  u32 mask;
  volatile u64 *longTokens;
  Status *status;
};

// between sets the top bit of each byte that is ASCII and in low..high.
static __device__ u64 between(u64 bytes, int low, int high) {
  u64 seven = bytes & ~topBits;
  return (seven + (0x80 - low) * eachByte) & ~(seven + (0x7F - high) * eachByte) & ~bytes & topBits;
}

static __device__ u64 gatherTopBits(u64 bytes) { return bytes * 0x0002040810204081 >> 56; }

// Window has a bit for each of 64 bytes; the first two and the last are unsure.
struct Window {
  u64 starts, continues;
};

static __device__ Window classify(const u64 *text) {
  u64 plain = 0, joiner = 0, alone = 0;
#pragma unroll
  for (int k = 0; k < 8; k++) {
    u64 bytes = text[k];
    plain |= gatherTopBits(between(bytes | spaces, 'a', 'z') | between(bytes, '0', '9') | (bytes & topBits)) << 8 * k;
    joiner |= gatherTopBits(between(bytes, '\'', '\'') | between(bytes | 2 * eachByte, '.', '.')) << 8 * k;
    if (bytes & topBits) {
      u64 high = bytes ^ topBits, next = (bytes >> 8 | text[k + 1] << 56) ^ topBits;
      alone |= gatherTopBits(between(high, 0x64, 0x69) | (between(high, 0x63, 0x63) & between(next, 1, 1))) << 8 * k;
    }
  }
  u64 inside = plain | (joiner & plain << 1 & (plain & ~alone) >> 1);
  u64 continues = inside & inside << 1 & ~alone;
  return {inside & ~continues, continues};
}

// longLength measures a token that runs out of its window.
static __device__ u32 longLength(const u64 *text, u32 start) {
  for (u32 at = (start + longestKey) / 8;; at += 6) {
    u64 ends = ~classify(text + at - 1).continues >> 8 & 0xFFFFFFFFFFFF;
    if (ends) return 8 * at + __ffsll(ends) - 1 - start;
  }
}

// readWord returns the k-th eight bytes of a token, padded with spaces.
static __device__ u64 readWord(const u64 *text, u32 start, int length, int k) {
  int left = length - 8 * k, shift = start % 8 * 8;
  if (left <= 0) return spaces;
  const u64 *from = text + start / 8 + k;
  u64 keep = left < 8 ? (1ull << 8 * left) - 1 : ~0ull;
  return ((from[0] >> shift | from[1] << 1 << (63 - shift)) & keep) | (spaces & ~keep);
}

static __device__ Key readKey(const u64 *text, u32 start, int length, bool lower) {
  Key key;
#pragma unroll
  for (int k = 0; k < keyWords; k++) key.word[k] = readWord(text, start, length, k);
  // A capital before a byte above 0x7F stays: it may compose with a mark.
#pragma unroll
  for (int k = 0; k < keyWords; k++) {
    u64 next = key.word[k] >> 8 | (k + 1 < keyWords ? key.word[k + 1] << 56 : 0);
    if (lower) key.word[k] |= (between(key.word[k], 'A', 'Z') & ~next) >> 2;
  }
  return key;
}

static __device__ u64 mix(u64 mixed, u64 more) {
  mixed = (mixed ^ more) * 0x9E3779B97F4A7C15;
  return mixed ^ mixed >> 32;
}

static __device__ u32 hash(const Key &key) {
  u64 mixed = mix(0, key.word[0]);
  return isLong(key) ? mixed : mix(mix(mixed, key.word[1]), key.word[2]);
}

// claim reports whether a write-once word holds value, storing it if the word
// is empty. A stale read can only be zero, which the atomic then corrects.
template <class T> static __device__ bool claim(T *word, T seen, T value) {
  if (seen == 0) seen = atomicCAS(word, (T)0, value);
  return seen == 0 || seen == value;
}

// findKey returns a key's slot. A slot is claimed word by word: whoever sets the last
// word has matched the others, so keys are compared in full and no thread ever waits.
static __device__ u32 findKey(const Table &table, const Key &key, u32 &newKeys) {
  for (u32 at = hash(key), probe = 1;; at += probe++) {
    Slot *slot = &table.slots[at & table.mask];
    Key seen = slot->key;
    if (!claim(&slot->key.word[0], seen.word[0], key.word[0])) continue;
    if (!claim(&slot->key.word[1], seen.word[1], key.word[1])) continue;
    u64 last = seen.word[2] ? seen.word[2] : atomicCAS(&slot->key.word[2], 0ull, key.word[2]);
    newKeys += last == 0;
    if (last == 0 || last == key.word[2]) return at & table.mask;
  }
}

// findLong is findKey for a long token, which is copied before a slot points to it.
static __device__ u32 findLong(const Table &table, const u64 *text, u32 start, u32 &newKeys) {
  const int length = longLength(text, start), size = (length + 7) / 8;
  u64 mixed = 0, copy = 0;
  for (int k = 0; k < size; k++) mixed = mix(mixed, readWord(text, start, length, k));
  const Key key = {{(u64)length << 32 | (mixed & 0xFFFFFF00)}};
  for (u32 at = hash(key), probe = 1;; at += probe++) {
    u64 *words = table.slots[at & table.mask].key.word;
    if (!claim(&words[0], words[0], key.word[0])) continue;
    u64 held = *(volatile u64 *)&words[1];
    if (held == 0 && copy == 0) {
      copy = atomicAdd(&table.status->longWords, (u64)size) + 1;
      for (int k = 0; k < size; k++) table.longTokens[copy - 1 + k] = readWord(text, start, length, k);
    }
    __threadfence();
    if (held == 0) held = atomicCAS(&words[1], 0ull, copy);
    newKeys += held == 0;
    int same = held == 0 ? size : 0;
    while (same < size && table.longTokens[held - 1 + same] == readWord(text, start, length, same)) same++;
    if (same == size) return at & table.mask;
  }
}

// Cache counts for a block in shared memory, so that the commonest words do not
// queue for one address in the table.
struct Cache {
  u32 slot[cacheSlots]; // plus 1
  u32 count[cacheSlots];

  __device__ bool add(u32 number) {
    u32 at = number % cacheSlots;
    if (!claim(&slot[at], slot[at], number + 1)) {
      at ^= 1;
      if (!claim(&slot[at], slot[at], number + 1)) return false;
    }
    atomicAdd(&count[at], 1u);
    return true;
  }
};

static __device__ Window windowOf(const u64 *text, u64 number) {
  return classify(text + number * stretch / 8 - lookBehind / 8);
}

// measureStretches counts the tokens that start in each stretch.
KERNEL measureStretches(const u64 *text, u64 stretches, u64 *sizes) {
  EACH(number, stretches) sizes[number] = __popc((u32)(windowOf(text, number).starts >> lookBehind));
}

// countTokens needs 8 zero bytes before the text and 128 after it. Given the prefix sums
// of measureStretches, it also writes the tokens' slots to sequence, in the text's order.
KERNEL __launch_bounds__(512, 2) countTokens(const u64 *__restrict__ text, u64 stretches, u64 lower, Slot *slots,
                                             u64 slotCount, u64 *longTokens, const u64 *places, u32 *sequence,
                                             Status *status) {
  __shared__ Cache cache;
  __shared__ u32 blockNewKeys;
  for (int k = threadIdx.x; k < cacheSlots; k += blockDim.x) cache.slot[k] = cache.count[k] = 0;
  if (threadIdx.x == 0) blockNewKeys = 0;
  __syncthreads();

  const Table table = {slots, (u32)(slotCount - 1), longTokens, status};
  u32 newKeys = 0;
  EACH(number, stretches) {
    Window window = windowOf(text, number);
    u32 place = places ? places[number] : 0;
    for (u32 starts = window.starts >> lookBehind; starts; starts &= starts - 1) {
      int offset = __ffs(starts) - 1;
      u32 start = number * stretch + offset;
      int length = __ffs(~(u32)(window.continues >> (lookBehind + offset + 1)));
      u32 slot = length == 0 || length > longestKey ? findLong(table, text, start, newKeys)
                                                    : findKey(table, readKey(text, start, length, lower), newKeys);
      if (!cache.add(slot)) atomicAdd(&slots[slot].count, 1ull);
      if (places) sequence[place++] = slot;
    }
  }
  if (newKeys) atomicAdd(&blockNewKeys, newKeys);
  __syncthreads();

  for (int k = threadIdx.x; k < cacheSlots; k += blockDim.x) {
    if (cache.count[k]) atomicAdd(&slots[cache.slot[k] - 1].count, (u64)cache.count[k]);
  }
  if (threadIdx.x == 0) atomicAdd(&status->usedSlots, (u64)blockNewKeys);
}

// moveSlots fills a larger table, and leaves in each old slot's count where it went.
KERNEL moveSlots(Slot *old, u64 oldCount, Slot *slots, u64 slotCount) {
  EACH(k, oldCount) {
    Slot slot = old[k];
    if (slot.count == 0) continue;
    u32 mask = slotCount - 1, at = hash(slot.key);
    for (u32 probe = 1; atomicCAS(&slots[at & mask].key.word[0], 0ull, slot.key.word[0]) != 0;) at += probe++;
    slots[at & mask] = slot;
    old[k].count = at & mask;
  }
}

KERNEL followSlots(u32 *sequence, u64 count, const Slot *old) {
  EACH(k, count) sequence[k] = old[sequence[k]].count;
}
