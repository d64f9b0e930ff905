// Finds the document of each place in a sequence of ranks.

static __device__ bool isDocumentEnd(u32 rank) { return rank == (noStart | isBreak | endsDocument); }

KERNEL measureDocuments(const u32 *ranks, u64 count, u64 *ends) {
  EACH(group, groupsIn(count)) {
    u64 found = 0;
    for (u64 k = group * groupSize; k < endOfGroup(group, count); k++) found += isDocumentEnd(ranks[k]);
    ends[group] = found;
  }
}

// writeDocuments is given the prefix sums of measureDocuments, and the documents' own ranks.
KERNEL writeDocuments(const u32 *ranks, u64 count, const u64 *endsBefore, const u32 *rankOf, u32 *documents) {
  EACH(k, count) {
    u64 group = k / groupSize, number = endsBefore[group];
    if (endsBefore[group + 1] != number) {
      for (u64 before = group * groupSize; before < k; before++) number += isDocumentEnd(ranks[before]);
    }
    documents[k] = rankOf[number];
  }
}
