// Unpacks Parquet pages of strings, and leaves their text with zeros between.
//
// The usual Snappy compressors pack each 64 KiB by itself, so a thread can unpack each. To
// find them takes a walk along all the elements. That is guessed for every segment at once:
// a walk from a wrong byte soon meets the right one, and is right from there on.
//
// Whatever is unusual, be it damage, a null or bad UTF-8, is refused and left to the host.

constexpr u64 segmentBytes = 4 << 10, blockBytes = 64 << 10;

// Page holds addresses. What is packed starts a segment, and the text a word.
struct Page {
  u64 packed, packedSize, text, size;
  u64 values;
  u64 prefix, prefixSize; // the bytes before the first value
  u64 firstBlock;
};

static __device__ u64 lowest(u64 bytes, u32 count) { return count < 8 ? bytes & ((1ull << 8 * count) - 1) : bytes; }

static __device__ u64 eightAt(u64 address) {
  const u64 *from = (const u64 *)(address & ~7ull);
  const int shift = address % 8 * 8;
  return from[0] >> shift | from[1] << 1 << (63 - shift);
}

struct Element {
  u64 length;
  u32 header, distance;
  bool isCopy;

  __device__ u64 stored() const { return isCopy ? header : header + length; }
};

static __device__ Element elementAt(u64 address) {
  const u64 bytes = eightAt(address);
  const u32 kind = bytes & 3, upper = bytes >> 2 & 63, next = bytes >> 8;
  if (kind == 0 && upper >= 60) return {lowest(next, upper - 59) + 1, upper - 58, 0, false};
  const u32 more = kind + (kind == 3), distance = lowest(next, more) | (kind == 1 ? upper >> 3 << 8 : 0);
  return {kind == 1 ? 4 + (upper & 7) : upper + 1, 1 + more, distance, kind != 0};
}

// Walk is the address of an element, and how much those before it unpack to.
struct Walk {
  u64 at, made;

  __device__ void step() {
    Element element = elementAt(at);
    at += element.stored();
    made += element.length;
  }
};

// Guess is a walk from some byte of a segment past its end.
struct Guess {
  u64 start;
  Walk end;
};

KERNEL guessWalks(u64 packed, u64 segments, Guess *guesses) {
  constexpr u64 likeliest = 258; // a longer element is more often a wrong guess, which would leave the segment
  EACH(segment, segments) {
    u64 start = packed + segment * segmentBytes;
    Walk walk = {start, 0};
    for (const u64 end = start + segmentBytes; walk.at < end;) {
      const u64 before = walk.at;
      walk.step();
      if (walk.at - before > likeliest) walk = {start = before + 1, 0};
    }
    guesses[segment] = {start, walk};
  }
}

// Block is where a walk enters the segment in which a block starts.
struct Block {
  Walk entry;
  u64 page;
};

KERNEL findBlocks(const Page *pages, u64 count, u64 packed, const Guess *guesses, Block *blocks, u64 *isRefused) {
  EACH(number, count) {
    const Page page = pages[number];
    const u64 pageEnd = page.packed + page.packedSize;
    Walk walk = {page.packed, 0};
    u64 declared = 0, found = 0;
    for (u32 shift = 0, byte = 0x80; byte >= 0x80 && shift < 35; shift += 7) {
      byte = eightAt(walk.at++) & 0xFF;
      declared |= (u64)(byte < 0x80 || shift == 28 ? byte : byte - 0x80) << shift;
    }
    while (walk.at < pageEnd) {
      const u64 segment = (walk.at - packed) / segmentBytes, segmentEnd = packed + (segment + 1) * segmentBytes;
      const Guess guess = guesses[segment];
      const Walk entry = walk;
      const u64 end = segmentEnd < pageEnd ? segmentEnd : pageEnd;
      Walk guessed = {end == segmentEnd ? guess.start : end, 0};
      while (walk.at < end && guessed.at != walk.at) {
        if (guessed.at < walk.at) {
          guessed.step();
        } else {
          walk.step();
        }
      }
      if (walk.at < end) walk = {guess.end.at, walk.made + guess.end.made - guessed.made};
      for (; found * blockBytes < walk.made && walk.made <= page.size; found++) {
        blocks[page.firstBlock + found] = {entry, number};
      }
    }
    if (walk.at != pageEnd || walk.made != page.size || declared != page.size) *isRefused = 1;
  }
}

// unpackBlock takes up to eight bytes a turn whatever the element, so that a warp stays together.
static __device__ bool unpackBlock(u64 at, u64 *out, u32 size) {
  u64 from = 0, held = 0;
  for (u32 done = 0, left = 0, distance = 0; done < size;) {
    if (left == 0) {
      const Element element = elementAt(at);
      if (element.length > size - done || (element.isCopy && element.distance - 1 >= done)) return false;
      left = element.length;
      distance = element.isCopy && element.distance < 8 ? element.distance : 8;
      from = element.isCopy ? (u64)out + done - element.distance : at + element.header;
      at += element.stored();
    }
    const u32 count = left < distance ? left : distance, used = done % 8;
    const u64 bytes = lowest(eightAt(from), count);
    out[done / 8] = held |= bytes << 8 * used;
    if (used + count >= 8) held = bytes >> 1 >> (63 - 8 * used);
    if (used + count > 8) out[done / 8 + 1] = held;
    done += count;
    left -= count;
    if (distance == 8) {
      from += 8;
    } else { // a near copy has doubled its pattern
      distance = distance < 4 ? 2 * distance : 8;
    }
  }
  return true;
}

KERNEL unpackBlocks(const Page *pages, const Block *blocks, u64 count, u64 *isRefused) {
  if (*isRefused) return;
  EACH(number, count) {
    const Page page = pages[blocks[number].page];
    const u64 start = (number - page.firstBlock) * blockBytes, rest = page.size - start;
    Walk walk = blocks[number].entry;
    while (walk.made < start) walk.step();
    if (walk.made != start || !unpackBlock(walk.at, (u64 *)(page.text + start), rest < blockBytes ? rest : blockBytes)) {
      *isRefused = 1;
    }
  }
}

// findStrings wipes out all of a page but its strings, each of which follows its length.
KERNEL findStrings(const Page *pages, u64 count, u64 *isRefused) {
  EACH(number, count) {
    const Page page = pages[number];
    const u64 end = page.text + page.size;
    if (page.prefixSize > page.size || lowest(eightAt(page.text), page.prefixSize) != page.prefix) {
      *isRefused = 1;
      continue;
    }
    u64 at = page.text, values = 0;
    for (; at < page.text + page.prefixSize; at++) *(char *)at = 0;
    for (; at + 4 <= end; values++) {
      const u32 length = eightAt(at);
      for (int k = 0; k < 4; k++) *(char *)at++ = 0;
      at += length;
    }
    if (at != end || values != page.values) *isRefused = 1;
  }
}

static __device__ bool continues(u32 byte) { return (byte & 0xC0) == 0x80; }

static __device__ int characterSize(u32 first) { return first < 0xC2 ? 0 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : first < 0xF5 ? 4 : 0; }

// isSound reports whether a byte above 0x7F is part of a character of UTF-8.
static __device__ bool isSound(const unsigned char *at) {
  int back = 0;
  while (back < 3 && continues(at[-back])) back++;
  const int size = characterSize(at[-back]);
  if (back > 0 || size == 0) return back < size;
  for (int k = 1; k < size; k++) {
    if (!continues(at[k])) return false;
  }
  return !(at[0] == 0xE0 && at[1] < 0xA0) && !(at[0] == 0xED && at[1] > 0x9F) && !(at[0] == 0xF0 && at[1] < 0x90) &&
         !(at[0] == 0xF4 && at[1] > 0x8F);
}

KERNEL checkUTF8(const u64 *text, u64 words, u64 *isRefused) {
  EACH(k, words) {
    for (u64 high = text[k] & topBits; high; high &= high - 1) {
      if (!isSound((const unsigned char *)(text + k) + __ffsll(high) / 8 - 1)) *isRefused = 1;
    }
  }
}
