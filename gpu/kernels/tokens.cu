// Counts the tokens of a text in a hash table that lives on the device.
//
// A token is a run of ASCII letters, digits and bytes above 0x7F, with any
// ' . or , that stands between two such bytes. The first byte of a common Han
// or Hiragana character starts a new one. No word crosses a token's edge, so
// the host gets exact words by applying the word rule to each distinct token.

typedef unsigned long long u64;
typedef unsigned int u32;

constexpr int keyWords = 3;
constexpr int longestKey = 8 * keyWords - 1;
constexpr int longestProbe = 64;
constexpr int cacheSlots = 2048;

// A thread owns the tokens that start in its stretch. It looks at a window of
// 64 bytes, which begins a little earlier and holds any key that starts there.
constexpr int stretch = 32;
constexpr int lookBehind = 8;

constexpr u64 eachByte = 0x0101010101010101;
constexpr u64 topBits = 0x80 * eachByte;
constexpr u64 spaces = ' ' * eachByte;

// Key is a token padded with spaces, so none of its words is ever zero.
struct Key {
  u64 word[keyWords];
};

struct __align__(32) Slot {
  Key key;
  u64 count;
};

struct Status {
  u64 usedSlots;
  u64 outputBytes;
};

struct Table {
  Slot *slots;
  u32 mask;
  char *output; // tokens that the host must count, each followed by a space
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

static __device__ Key readKey(const u64 *text, u32 start, int length, bool lower) {
  Key key;
  const u64 *from = text + start / 8;
  int shift = start % 8 * 8;
#pragma unroll
  for (int k = 0; k < keyWords; k++) {
    int left = length - 8 * k;
    key.word[k] = spaces;
    if (left > 0) {
      u64 keep = left < 8 ? (1ull << 8 * left) - 1 : ~0ull;
      key.word[k] = ((from[k] >> shift | from[k + 1] << 1 << (63 - shift)) & keep) | (spaces & ~keep);
    }
  }
  // A capital before a byte above 0x7F stays: it may compose with a mark.
#pragma unroll
  for (int k = 0; k < keyWords; k++) {
    u64 next = key.word[k] >> 8 | (k + 1 < keyWords ? key.word[k + 1] << 56 : 0);
    if (lower) key.word[k] |= (between(key.word[k], 'A', 'Z') & ~next) >> 2;
  }
  return key;
}

static __device__ u32 hash(const Key &key) {
  u64 mixed = 0;
#pragma unroll
  for (int k = 0; k < keyWords; k++) {
    mixed = (mixed ^ key.word[k]) * 0x9E3779B97F4A7C15;
    mixed ^= mixed >> 32;
  }
  return mixed;
}

// claim reports whether a write-once word holds value, storing it if the word
// is empty. A stale read can only be zero, which the atomic then corrects.
static __device__ bool claim(u64 *word, u64 seen, u64 value) {
  if (seen == 0) seen = atomicCAS(word, 0ull, value);
  return seen == 0 || seen == value;
}

static __device__ char *reserveOutput(const Table &table, u64 bytes) {
  return table.output + atomicAdd(&table.status->outputBytes, bytes);
}

// record adds to a key's count, and reports whether the key is new. A slot is
// claimed word by word: whoever sets the last word has matched the others, so
// keys are compared in full and no thread ever waits for another.
static __device__ bool record(const Table &table, const Key &key, u32 count) {
  u32 at = hash(key);
#pragma unroll 1
  for (int probe = 1; probe <= longestProbe; at += probe++) {
    Slot *slot = &table.slots[at & table.mask];
    Slot seen = *slot;
    bool matches = true;
#pragma unroll
    for (int k = 0; k < keyWords; k++) matches = matches && claim(&slot->key.word[k], seen.key.word[k], key.word[k]);
    if (!matches) continue;
    if (seen.count == 0) return atomicAdd(&slot->count, (u64)count) == 0;
    atomicAdd(&slot->count, (u64)count); // with no result to wait for
    return false;
  }

  Key copy = key;
  const char *token = (const char *)copy.word;
  int size = 1;
  while (token[size - 1] != ' ') size++;
  char *out = reserveOutput(table, (u64)size * count);
  for (u32 k = 0; k < size * count; k++) out[k] = token[k % size];
  return false;
}

// Cache counts a block's short tokens in shared memory, so that the commonest
// words do not queue for one address in the table.
struct Cache {
  u64 token[cacheSlots];
  u32 count[cacheSlots];

  __device__ bool add(u64 word) {
    u32 at = word * 0x9E3779B97F4A7C15 >> 40 & (cacheSlots - 1);
    if (!claim(&token[at], token[at], word)) {
      at ^= 1;
      if (!claim(&token[at], token[at], word)) return false;
    }
    atomicAdd(&count[at], 1u);
    return true;
  }
};

// countTokens needs 8 zero bytes before the text and 128 after it, and room in
// output for twice the text.
extern "C" __global__ void __launch_bounds__(512, 2)
    countTokens(const u64 *__restrict__ text, u64 size, u64 lower, Slot *slots, u64 slotCount, char *output, Status *status) {
  __shared__ Cache cache;
  __shared__ u32 blockNewKeys;
  for (int k = threadIdx.x; k < cacheSlots; k += blockDim.x) cache.token[k] = cache.count[k] = 0;
  if (threadIdx.x == 0) blockNewKeys = 0;
  __syncthreads();

  const Table table = {slots, (u32)slotCount - 1, output, status};
  u32 newKeys = 0;
  for (u32 base = (blockIdx.x * blockDim.x + threadIdx.x) * stretch; base < size; base += gridDim.x * blockDim.x * stretch) {
    Window window = classify(text + base / 8 - lookBehind / 8);
    for (u32 starts = window.starts >> lookBehind; starts; starts &= starts - 1) {
      int offset = __ffs(starts) - 1;
      u32 start = base + offset;
      int length = __ffs(~(u32)(window.continues >> (lookBehind + offset + 1)));
      if (length == 0 || length > longestKey) {
        length = longLength(text, start);
        char *out = reserveOutput(table, length + 1);
        for (int k = 0; k < length; k++) out[k] = ((const char *)text)[start + k];
        out[length] = ' ';
        continue;
      }
      Key key = readKey(text, start, length, lower);
      if (length > 8 || !cache.add(key.word[0])) newKeys += record(table, key, 1);
    }
  }
  __syncthreads();

  for (int k = threadIdx.x; k < cacheSlots; k += blockDim.x) {
    if (cache.count[k]) newKeys += record(table, {{cache.token[k], spaces, spaces}}, cache.count[k]);
  }
  if (newKeys) atomicAdd(&blockNewKeys, newKeys);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(&status->usedSlots, (u64)blockNewKeys);
}

// drainSlots moves the used slots to output.
extern "C" __global__ void drainSlots(Slot *slots, u64 slotCount, Slot *output, Status *status) {
  for (u32 k = blockIdx.x * blockDim.x + threadIdx.x; k < slotCount; k += gridDim.x * blockDim.x) {
    if (slots[k].count == 0) continue;
    output[atomicAdd(&status->outputBytes, (u64)sizeof(Slot)) / sizeof(Slot)] = slots[k];
    slots[k] = Slot{};
  }
}
