/*
 * Carries a child's output to one of our own streams. It never blocks, so a reader that has
 * stalled holds up the child but neither a timeout nor a cancellation.
 */
#ifndef PROCESS_RELAY_H
#define PROCESS_RELAY_H

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>

#define RELAY_BUFFER_BYTES ((size_t)64 * 1024)

struct relay {
	int from; /* -1 at the end of the output. */
	int to;
	int write_error; /* An errno. From then on the output is read and dropped. */
	size_t write_bytes;
	const char *shown;
	size_t start, end; /* Of what is yet to be written of that. */
	char data[RELAY_BUFFER_BYTES];
};

/*
 * Gives the descriptor that the child should write to, which the caller closes; or -1 with errno
 * set. With like_terminal, it is a terminal if to is one, so that the child keeps its colours.
 */
int relay_open(struct relay *relay, int to, bool like_terminal);

/* Stops reading. What was read can still be written. */
void relay_close(struct relay *relay);

static inline bool relay_holds_output(const struct relay *relay)
{
	return relay->start < relay->end;
}

/* What it waits for: room to write while it holds output, else more to read. */
struct pollfd relay_wish(const struct relay *relay);

/* Call it when the wish is granted. Gives the number of bytes newly read into data. */
size_t relay_step(struct relay *relay);

/* Replaces what was just read. It borrows data until that is written. */
void relay_show_instead(struct relay *relay, const char *data, size_t len);

#endif
