#include <stdint.h>

typedef struct {
	void *breaks;
	uint16_t *units; // the text in UTF-16, which ICU reads fastest
	uint16_t *ends;  // the byte offset at which each unit's character ends
} rankfold_icu_iterator;

// rankfold_icu_load returns NULL, or what went wrong.
const char *rankfold_icu_load(const char *file, int oldest, int newest, uint8_t version[4]);

// rankfold_icu_open makes room for so many bytes of text, under 64 KiB.
rankfold_icu_iterator *rankfold_icu_open(int32_t capacity);
void rankfold_icu_close(rankfold_icu_iterator *iterator);

// rankfold_icu_cut writes the byte offset of each segment's end, and returns their number.
int32_t rankfold_icu_cut(rankfold_icu_iterator *iterator, const char *text, int32_t size, int32_t *ends);
