/* Writes each line of its input again through the codec, or "null"; fails if jansson disagrees. */
#include <stdio.h>

#include "../support/codec_check.h"

int main(void)
{
	struct buf written = BUF_INIT;
	const char *difference = NULL;
	char *line = NULL;
	size_t room = 0;
	ssize_t len;

	while (!difference && (len = getline(&line, &room, stdin)) > 0) {
		buf_clear(&written);
		difference = codec_check(line, (size_t)len - (line[len - 1] == '\n'), &written);
		fputs(text_or(written.data, "null\n"), stdout);
	}
	if (difference)
		fprintf(stderr, "%s: %s", difference, line);
	buf_release(&written);
	free(line);
	return difference != NULL;
}
