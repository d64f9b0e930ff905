// Counts the n-grams of a sequence of ranks, which ends in a break, by sorting their places.
// Hashes only leave out places that are proved rare; the ranks decide what is equal.

// choosePlaces lists, in order, the places of the n-grams whose first word is from low up to high,
// and whose first words pass, if there is a filter. A length of 0 takes every word, borrowed ones too.
KERNEL choosePlaces(const u32 *ranks, u64 length, u64 low, u64 high, const u32 *passing, u64 filterLength,
                    const u32 *hashOf, u64 bits, u64 count, u64 *strips, u32 *places) {
  auto isChosen = [&](u64 k) -> u32 {
    u32 rank = ranks[k] & ~noStart; // that of a break is too high
    if (rank < low || rank >= high || (length && !startsGram(ranks + k, length))) return false;
    if (!passing) return true;
    u64 cell = cellOf(ranks + k, filterLength, hashOf, bits);
    return passing[cell / 32] >> cell % 32 & 1;
  };
  inStrips(count, strips, places, isChosen, [&](u64 k, u64 number, u32 chosen) {
    if (chosen) places[number] = k;
  });
}

// keysOfRanks packs the words from first up to end of the n-gram at each place, and
// then its document, if that has any bits.
KERNEL keysOfRanks(const u32 *ranks, const u32 *places, u64 count, u64 first, u64 end, u64 rankBits,
                   const u32 *documents, u64 documentBits, u64 *keys) {
  EACH(k, count) {
    u64 key = 0, place = places[k];
    for (u64 word = first; word < end; word++) key = key << rankBits | (ranks[place + word] & rankMask);
    keys[k] = documentBits ? key << documentBits | documents[place] : key;
  }
}

// Start is where a record, which is one n-gram under one label, begins among the sorted places.
struct __align__(8) Start {
  u32 place, documentsBefore;
};

// findRecords notes where each record starts, and where the last one ends, for which count has one
// more. The sorted keys hold the first so many words, and the document if it has any bits there.
// A place has the size 1 if it starts a record, and 2^32 more if it is the record's first in a document.
KERNEL findRecords(const u64 *keys, u64 wordsInKey, u64 documentBits, const u32 *ranks, const u32 *places, u64 length,
                   const u32 *documents, const u32 *labelOf, u64 count, u64 *strips, Start *starts) {
  auto documentOf = [&](u64 k) -> u32 { return documentBits ? keys[k] & ((1ull << documentBits) - 1) : documents[places[k]]; };
  auto sizeOf = [&](u64 k) -> u64 {
    bool differs = k == 0 || k == count - 1 || (keys[k] ^ keys[k - 1]) >> documentBits;
    for (u32 word = wordsInKey; !differs && word < length; word++) {
      differs = (ranks[places[k] + (u64)word] ^ ranks[places[k - 1] + (u64)word]) & rankMask;
    }
    if (!documents) return differs;
    if (differs) return 1ull << 32 | 1;
    const u32 own = documentOf(k), before = documentOf(k - 1);
    return own == before ? 0 : 1ull << 32 | (labelOf[own] != labelOf[before]);
  };
  inStrips(count, strips, starts, sizeOf, [&](u64 k, u64 before, u64 size) {
    if (size & 1) starts[(u32)before] = {(u32)k, (u32)(before >> 32)};
  });
}

// listFrequent lists the records that reach the threshold. It puts the number of a record's
// documents in the upper half of its count.
KERNEL listFrequent(const Start *starts, u64 threshold, const u32 *places, const u32 *documents, const u32 *labelOf,
                    u32 *firstPlaces, u32 *labels, u64 count, u64 *strips, u64 *counts) {
  auto isFrequent = [&](u64 k) -> u32 { return starts[k + 1].place - starts[k].place >= threshold; };
  inStrips(count, strips, counts, isFrequent, [&](u64 k, u64 number, u32 frequent) {
    if (!frequent) return;
    const Start first = starts[k], end = starts[k + 1];
    const u32 place = firstPlaces[number] = places[first.place];
    counts[number] = (u64)(end.documentsBefore - first.documentsBefore) << 32 | (end.place - first.place);
    if (documents) labels[number] = labelOf[documents[place]];
  });
}
