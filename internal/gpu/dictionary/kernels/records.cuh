// Spells out tokens, words or n-grams for the host, as little-endian records:
//
//   | count (8) | size (4) | tag (4) | words, joined by spaces |
//
// Without tags, the first word's token stands there.

constexpr u64 headerSize = 16;

// wordOf returns a word of a record. Without ranks, the records are the words themselves.
static __device__ Word wordOf(const Word *words, const u32 *ranks, const u32 *starts, u64 record, u64 k) {
  return words[ranks ? ranks[starts[record] + k] & rankMask : record];
}

KERNEL measureRecords(const Word *words, const u32 *ranks, const u32 *starts, u64 length, u64 count, u64 *sizes) {
  EACH(record, count) {
    u64 size = headerSize + length - 1;
    for (u64 k = 0; k < length; k++) size += wordOf(words, ranks, starts, record, k).length;
    sizes[record] = size;
  }
}

// Clip writes those bytes of a stream that fall into a window.
struct Clip {
  char *window;
  u64 size, at; // at wraps round before the window

  __device__ void put(u64 bytes, u32 count) {
    for (u32 k = 0; k < count; k++, at++) {
      if (at < size) window[at] = bytes >> 8 * k;
    }
  }
};

// writeRecords writes size bytes of all the records, starting with byte number from.
KERNEL writeRecords(const Word *words, const u32 *ranks, const u32 *starts, u64 length, u64 count, u64 letters,
                    const u64 *counts, const u32 *tags, const u64 *offsets, u64 from, u64 size, char *window) {
  u64 first = 0;
  for (u64 end = count; first + 1 < end;) {
    u64 middle = (first + end) / 2;
    (offsets[middle] <= from ? first : end) = middle;
  }
  EACH(later, count - first) {
    u64 record = first + later;
    if (offsets[record] >= from + size) return;
    Clip out = {window, size, offsets[record] - from};
    out.put(counts[record], 8);
    out.put(offsets[record + 1] - offsets[record] - headerSize, 4);
    for (u64 k = 0; k < length; k++) {
      Word word = wordOf(words, ranks, starts, record, k);
      if (k == 0) out.put(tags ? tags[record] : word.token, 4);
      if (k > 0) out.put(' ', 1);
      const u64 *chunks = (const u64 *)(letters + word.at);
      for (u32 at = 0; at < word.length; at += 8) out.put(chunks[at / 8], word.length - at < 8 ? word.length - at : 8);
    }
  }
}
