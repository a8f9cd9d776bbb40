/* The small images among the tests' attachments, as data: addresses. */
#ifndef RENDER_PAGE_IMAGES_H
#define RENDER_PAGE_IMAGES_H

#include "base/table.h"
#include "stream/records_reports.h"

#define IMAGE_MAX_BYTES ((size_t)256 * 1024)
#define IMAGES_MAX_BYTES ((size_t)1536 * 1024)

/* All zeros is empty. */
struct images {
	VECTOR(struct buf) addresses; /* By number. Empty for a file that is not to be shown. */
	struct table numbers, archives;
	size_t bytes;
	struct buf key;
};

/*
 * Gives the file a number, or TABLE_ABSENT if it is plainly no small image or there is no more
 * room. So the most telling ones are to be asked for first.
 */
size_t images_want(struct images *images, const struct saved_file_row *file);

/* Reads those that are wanted. One that is gone, or proves to be something else, is left out. */
void images_load(struct images *images);

void images_release(struct images *images);

#endif
