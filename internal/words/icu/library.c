//go:build cgo

#include "library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

// ICU's C interface is stable, so these declarations serve for every release.
enum { UBRK_WORD = 1, UBRK_DONE = -1 };
static void (*u_getVersion)(uint8_t version[4]);
static void *(*ubrk_open)(int type, const char *locale, const uint16_t *text, int32_t length, int *status);
static void (*ubrk_setText)(void *breaks, const uint16_t *text, int32_t length, int *status);
static int32_t (*ubrk_next)(void *breaks);
static void (*ubrk_close)(void *breaks);

static void *find(void *library, const char *name, int release) {
	char symbol[64];
	snprintf(symbol, sizeof symbol, "%s_%d", name, release);
	return dlsym(library, symbol);
}

#define FIND(name) (name = find(library, #name, release))

const char *rankfold_icu_load(const char *file, int oldest, int newest, uint8_t version[4]) {
	void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
	if (!library) return dlerror();
	for (int release = newest; release >= oldest; release--) {
		if (FIND(u_getVersion) && FIND(ubrk_open) && FIND(ubrk_setText) && FIND(ubrk_next) && FIND(ubrk_close)) {
			u_getVersion(version);
			rankfold_icu_iterator *trial = rankfold_icu_open(1);
			if (!trial) return "its data has no word rules";
			rankfold_icu_close(trial);
			return NULL;
		}
	}
	return "it lacks ICU's functions";
}

rankfold_icu_iterator *rankfold_icu_open(int32_t capacity) {
	int status = 0;
	void *breaks = ubrk_open(UBRK_WORD, "root", NULL, 0, &status);
	if (status > 0) return NULL;
	rankfold_icu_iterator *iterator = malloc(sizeof *iterator + 2 * capacity * sizeof(uint16_t));
	if (!iterator) return NULL;
	uint16_t *room = (uint16_t *)(iterator + 1);
	*iterator = (rankfold_icu_iterator){breaks, room, room + capacity};
	return iterator;
}

void rankfold_icu_close(rankfold_icu_iterator *iterator) {
	ubrk_close(iterator->breaks);
	free(iterator);
}

// widen fills the iterator from valid UTF-8, and returns the number of units.
static int32_t widen(rankfold_icu_iterator *iterator, const uint8_t *text, int32_t size) {
	int32_t length = 0;
	for (int32_t at = 0; at < size; length++) {
		const uint8_t *c = text + at;
		uint32_t unit = c[0];
		if (unit >> 4 == 0xE) {
			unit = (unit & 0xF) << 12 | (c[1] & 0x3F) << 6 | (c[2] & 0x3F), at += 3;
		} else if (unit < 0x80) {
			at += 1;
		} else if (unit < 0xE0) {
			unit = (unit & 0x1F) << 6 | (c[1] & 0x3F), at += 2;
		} else {
			uint32_t point = (unit & 7) << 18 | (c[1] & 0x3F) << 12 | (c[2] & 0x3F) << 6 | (c[3] & 0x3F);
			iterator->units[length] = 0xD7C0 + (point >> 10);
			iterator->ends[length++] = at += 4;
			unit = 0xDC00 | (point & 0x3FF);
		}
		iterator->units[length] = unit;
		iterator->ends[length] = at;
	}
	return length;
}

int32_t rankfold_icu_cut(rankfold_icu_iterator *iterator, const char *text, int32_t size, int32_t *ends) {
	int status = 0; // the call cannot fail on text that fits
	int32_t length = widen(iterator, (const uint8_t *)text, size), count = 0;
	ubrk_setText(iterator->breaks, iterator->units, length, &status);
	for (int32_t end = 0; end < length && (end = ubrk_next(iterator->breaks)) != UBRK_DONE;) {
		ends[count++] = iterator->ends[end - 1];
	}
	return count;
}
