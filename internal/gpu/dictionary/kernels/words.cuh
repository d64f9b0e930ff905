// Turns the dictionary's tokens into words, and ranks the words by their bytes.

// Word is the spelling of one of a token's words. Its letters start at a multiple of
// eight and are padded with spaces, which sort below every letter.
struct __align__(16) Word {
  u64 at;
  u32 length, token;
};

// A token that starts with breakByte, which UTF-8 lacks, ends a context. Its second byte
// is 0x80 plus how many of the words before it were borrowed, or plus endsDocument.
constexpr u64 breakByte = 0xFF;
constexpr u32 endsDocument = 0x7F;

// The flags of a rank. A break holds the number of borrowed words in place of a rank.
constexpr u32 noStart = 1u << 31, isBreak = 1u << 30, rankMask = isBreak - 1;

static __device__ u32 lengthOf(const Key &key) {
  u32 length = 0;
#pragma unroll
  for (int k = 0; k < keyWords; k++) length += 8 - __popc((u32)gatherTopBits(between(key.word[k], ' ', ' ')));
  return length;
}

// isPlain reports whether a short token is one folded word: ASCII without . or ,
static __device__ bool isPlain(const Key &key) {
  u64 others = 0;
#pragma unroll
  for (int k = 0; k < keyWords; k++) others |= (key.word[k] & topBits) | between(key.word[k], ',', '.');
  return others == 0;
}

// listTokens makes a word of each plain token, and lists the others, by their addresses,
// for the host to fold.
KERNEL listTokens(const Slot *slots, u64 slotCount, const u64 *longTokens, u64 foldsAll, Word *words, Key *letters,
                  Word *others, u64 *otherCounts, Status *status) {
  EACH(k, slotCount) {
    Slot slot = slots[k];
    if (slot.count == 0) continue;
    const Key &key = slot.key;
    if ((key.word[0] & 0xFF) == breakByte || (!foldsAll && !isLong(key) && isPlain(key))) {
      u64 number = atomicAdd(&status->plainTokens, 1ull);
      letters[number] = key;
      words[number] = {number * sizeof(Key), lengthOf(key), (u32)k};
      continue;
    }
    u64 number = atomicAdd(&status->otherTokens, 1ull);
    otherCounts[number] = slot.count;
    if (isLong(key)) {
      others[number] = {(u64)&longTokens[key.word[1] - 1], (u32)(key.word[0] >> 32), (u32)k};
    } else {
      others[number] = {(u64)&slots[k], lengthOf(key), (u32)k};
    }
  }
}

// chunkOf returns the k-th eight bytes of a word.
static __device__ u64 chunkOf(const Word &word, const u64 *letters, u64 k) {
  return 8 * k < word.length ? letters[word.at / 8 + k] : spaces;
}

// keysOfSizes gives each word the number of its chunks, but no fewer than a Key has.
KERNEL keysOfSizes(const Word *words, u64 count, u64 *keys, u32 *order) {
  EACH(k, count) {
    u32 chunks = (words[k].length + 7) / 8;
    keys[k] = chunks > keyWords ? chunks : keyWords;
    order[k] = k;
  }
}

KERNEL keysOfLetters(const Word *words, const u64 *letters, const u32 *order, u64 count, u64 chunk, u64 *keys) {
  EACH(k, count) {
    u64 bytes = chunkOf(words[order[k]], letters, chunk), key = 0;
    for (int shift = 0; shift < 64; shift += 8) key = key << 8 | (bytes >> shift & 0xFF);
    keys[k] = key;
  }
}

KERNEL markNewWords(const Word *words, const u64 *letters, const u32 *order, u64 count, u64 *isNew) {
  EACH(k, count) {
    Word word = words[order[k]], before = words[order[k ? k - 1 : 0]];
    bool differs = k == 0 || word.length != before.length;
    for (u32 chunk = 0; !differs && 8 * chunk < word.length; chunk++) {
      differs = chunkOf(word, letters, chunk) != chunkOf(before, letters, chunk);
    }
    isNew[k] = differs;
  }
}

// rankWords is given the prefix sums of markNewWords. It adds up the counts of each rank.
KERNEL rankWords(const Word *words, const u64 *letters, const u32 *order, u64 count, const u64 *newBefore,
                 const Slot *slots, u32 *rankOf, Word *spellings, u64 *counts) {
  EACH(k, count) {
    Word word = words[order[k]];
    u32 rank = newBefore[k + 1] - 1;
    if (newBefore[k] == rank) spellings[rank] = word;
    atomicAdd(&counts[rank], slots[word.token].count);
    u64 start = chunkOf(word, letters, 0);
    rankOf[order[k]] = (start & 0xFF) == breakByte ? noStart | isBreak | (start >> 8 & 0x7F) : rank;
  }
}

// Meaning is which words a token holds. They are neighbours.
struct __align__(8) Meaning {
  u32 first, count;
};

KERNEL findMeanings(const Word *words, u64 count, Meaning *meanings) {
  EACH(k, count) {
    u32 token = words[k].token;
    if (k == 0 || words[k - 1].token != token) meanings[token].first = k;
    atomicAdd(&meanings[token].count, 1u);
  }
}

// writeRanks replaces a sequence of tokens by the ranks of their words.
KERNEL writeRanks(const u32 *sequence, const Meaning *meanings, const u32 *rankOf, u64 count, u64 *strips, u32 *ranks) {
  inStrips(count, strips, ranks, [&](u64 k) { return meanings[sequence[k]].count; }, [&](u64 k, u64 place, u32 words) {
    const u32 first = meanings[sequence[k]].first;
    for (u32 word = 0; word < words; word++) ranks[place + word] = rankOf[first + word];
  });
}

KERNEL markBorrowed(u32 *ranks, u64 count) {
  EACH(k, count) {
    u32 borrowed = ranks[k] & isBreak ? ranks[k] & rankMask : 0;
    if (borrowed == endsDocument) continue;
    for (u64 back = 1; back <= borrowed && back <= k && !(ranks[k - back] & isBreak); back++) {
      ranks[k - back] |= noStart;
    }
  }
}

KERNEL renumber(u32 *ranks, u64 count, const u32 *numberOf) {
  EACH(k, count) {
    u32 rank = ranks[k];
    if (!(rank & isBreak)) ranks[k] = (rank & noStart) | numberOf[rank & rankMask];
  }
}
