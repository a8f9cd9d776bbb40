/*
 * Writes JSON as the text of a script element. A little is written as it is, so that it can be
 * searched. More is gzipped and put in base64, which the browser undoes.
 */
#ifndef RENDER_PAGE_PAYLOAD_H
#define RENDER_PAGE_PAYLOAD_H

#include "base/buf.h"
#include "base/outfile.h"

/* Set file and zero the rest. Add to json, and call payload_settle() now and then. */
struct payload {
	struct outfile *file;
	struct buf json;

	struct gzip *gzip;
	struct buf packed, letters;
};

/* May take away what json holds. */
void payload_settle(struct payload *payload);

/* Writes the rest, and releases the payload. */
void payload_finish(struct payload *payload);

#endif
