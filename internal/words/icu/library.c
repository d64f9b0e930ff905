//go:build cgo

#include "library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

// ICU's C interface is stable, so these declarations serve for every release.
enum { UBRK_WORD = 1, UBRK_DONE = -1 };
static void (*u_getVersion)(uint8_t version[4]);
static uint16_t *(*u_strFromUTF8Lenient)(uint16_t *to, int32_t capacity, int32_t *length, const char *from, int32_t size, int *status);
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
		if (FIND(u_getVersion) && FIND(u_strFromUTF8Lenient) && FIND(ubrk_open) && FIND(ubrk_setText) &&
		    FIND(ubrk_next) && FIND(ubrk_close)) {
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
	rankfold_icu_iterator *iterator = malloc(sizeof *iterator + capacity * sizeof(uint16_t));
	if (iterator) *iterator = (rankfold_icu_iterator){breaks, capacity, (uint16_t *)(iterator + 1)};
	return iterator;
}

void rankfold_icu_close(rankfold_icu_iterator *iterator) {
	ubrk_close(iterator->breaks);
	free(iterator);
}

int32_t rankfold_icu_cut(rankfold_icu_iterator *iterator, const char *text, int32_t size, int32_t *ends) {
	int status = 0; // neither call can fail on valid text that fits
	int32_t length, count = 0, unit = 0, offset = 0;
	u_strFromUTF8Lenient(iterator->units, iterator->capacity, &length, text, size, &status);
	ubrk_setText(iterator->breaks, iterator->units, length, &status);
	for (int32_t end; unit < length && (end = ubrk_next(iterator->breaks)) != UBRK_DONE;) {
		for (; unit < end; unit++) {
			uint16_t u = iterator->units[unit];
			int is_surrogate = (u & 0xF800) == 0xD800; // half of four bytes
			offset += 1 + (u >= 0x80) + (u >= 0x800 && !is_surrogate);
		}
		ends[count++] = offset;
	}
	return count;
}
