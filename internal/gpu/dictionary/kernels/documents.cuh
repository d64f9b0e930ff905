// Finds the document of each place in a sequence of ranks.

// writeDocuments is given the documents' own ranks.
KERNEL writeDocuments(const u32 *ranks, const u32 *rankOf, u64 count, u64 *strips, u32 *documents) {
  inStrips(count, strips, documents, [&](u64 k) -> u32 { return ranks[k] == (noStart | isBreak | endsDocument); },
           [&](u64 k, u64 document, u32) { documents[k] = rankOf[document]; });
}
