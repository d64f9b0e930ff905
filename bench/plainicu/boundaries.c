// Prints how many words ICU finds in a file, and does nothing else with them.
// It gives ICU whole lines in UTF-16, which is its fastest input.
#include <stdio.h>
#include <string.h>
#include <unicode/ubrk.h>
#include <unicode/ustring.h>

int main(int argc, char **argv) {
	static char line[1 << 16];
	static UChar units[sizeof line];
	FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
	if (!file) {
		fputs("usage: boundaries FILE\n", stderr);
		return 2;
	}
	UErrorCode status = U_ZERO_ERROR;
	UBreakIterator *breaks = ubrk_open(UBRK_WORD, "root", NULL, 0, &status);
	long words = 0;
	while (U_SUCCESS(status) && fgets(line, sizeof line, file)) {
		int32_t length;
		u_strFromUTF8Lenient(units, sizeof line, &length, line, strlen(line), &status);
		ubrk_setText(breaks, units, length, &status);
		while (ubrk_next(breaks) != UBRK_DONE) words += ubrk_getRuleStatus(breaks) != UBRK_WORD_NONE;
	}
	if (U_FAILURE(status)) {
		fprintf(stderr, "%s\n", u_errorName(status));
		return 1;
	}
	printf("%ld\n", words);
}
