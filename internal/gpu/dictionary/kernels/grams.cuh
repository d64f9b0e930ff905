// Counts the n-grams of a sequence of ranks, which ends in a break, by sorting their places.
// Hashes only leave out places that are proved rare; the ranks decide what is equal.

// choosePlaces lists the places of the n-grams whose first word is from low up to high, and
// whose first words pass, if there is a filter. A length of 0 takes every word, borrowed ones
// too. Without places it only counts them.
KERNEL choosePlaces(const u32 *ranks, u64 count, u64 length, u64 low, u64 high, const u32 *passing, u64 filterLength,
                    const u32 *hashOf, u64 bits, u32 *places, Status *status) {
  u64 found = 0;
  EACH(k, count) {
    u32 rank = ranks[k] & ~noStart; // that of a break is too high
    if (rank < low || rank >= high || (length && !startsGram(ranks + k, length))) continue;
    if (passing) {
      u64 cell = cellOf(ranks + k, filterLength, hashOf, bits);
      if (!(passing[cell / 32] >> cell % 32 & 1)) continue;
    }
    if (places) {
      places[atomicAdd(&status->found, 1ull)] = k;
    } else {
      found++;
    }
  }
  if (found) atomicAdd(&status->found, found);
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

// markNewGrams gives a place 1 if it starts a record, which is one n-gram under one label,
// and 2^32 more if it is the record's first in a document. So one prefix sum counts both.
KERNEL markNewGrams(const u32 *ranks, const u32 *places, u64 count, u64 length, const u32 *documents,
                    const u32 *labelOf, u64 *isNew) {
  EACH(k, count) {
    u64 place = places[k], before = places[k ? k - 1 : 0];
    bool differs = k == 0;
    for (u32 word = 0; !differs && word < length; word++) {
      differs = (ranks[place + word] ^ ranks[before + word]) & rankMask;
    }
    bool isNewDocument = documents && (differs || documents[place] != documents[before]);
    if (isNewDocument && !differs) differs = labelOf[documents[place]] != labelOf[documents[before]];
    isNew[k] = (u64)isNewDocument << 32 | differs;
  }
}

// findFirsts notes where each record's places begin, and where the last one's end.
KERNEL findFirsts(const u64 *newBefore, u64 count, u32 *firsts) {
  EACH(k, count + 1) {
    u32 record = newBefore[k];
    if (k == count || (u32)newBefore[k + 1] != record) firsts[record] = k;
  }
}

KERNEL markFrequent(const u32 *firsts, u64 records, u64 threshold, u64 *isFrequent) {
  EACH(k, records) isFrequent[k] = firsts[k + 1] - firsts[k] >= threshold;
}

// listFrequent puts the number of a record's documents in the upper half of its count.
KERNEL listFrequent(const u32 *firsts, u64 records, const u64 *frequentBefore, const u32 *places, const u64 *newBefore,
                    const u32 *documents, const u32 *labelOf, u32 *starts, u64 *counts, u32 *labels) {
  EACH(k, records) {
    u64 number = frequentBefore[k];
    if (frequentBefore[k + 1] == number) continue;
    u32 first = firsts[k], end = firsts[k + 1];
    starts[number] = places[first];
    counts[number] = end - first;
    if (!documents) continue;
    counts[number] |= ((newBefore[end] >> 32) - (newBefore[first] >> 32)) << 32;
    labels[number] = labelOf[documents[places[first]]];
  }
}
