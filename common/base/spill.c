#include "base/spill.h"

#include <unistd.h>

#include "base/fs.h"

#define PIECE_BYTES ((size_t)128 * 1024)

void spill_release(struct spill *spill)
{
	if (spill->is_open)
		close(spill->fd);
	buf_release(&spill->held);
	*spill = (struct spill){ 0 };
}

int spill_settle(struct spill *spill, size_t max_held)
{
	if (spill->failed || spill->held.len < max_held)
		return spill->failed ? -1 : 0;
	spill->failed = true;
	if (!spill->is_open && (spill->fd = fs_open_scratch(&spill->failure)) < 0)
		return -1;
	spill->is_open = true;
	if (fs_write_all(spill->fd, spill->held.data, spill->held.len) < 0)
		return error_errno(&spill->failure, "cannot write a scratch file in TMPDIR");
	spill->failed = false;
	spill->stored += spill->held.len;
	buf_clear(&spill->held);
	return 0;
}

char *spill_read(const struct spill *spill, size_t offset, size_t len, struct buf *room,
		 struct error *err)
{
	if (offset >= spill->stored)
		return spill->held.data + (offset - spill->stored);
	buf_clear(room);
	if (pread(spill->fd, buf_reserve(room, len), len, (off_t)offset) == (ssize_t)len)
		return room->data;
	error_format_errno(err, "cannot read a scratch file");
	return NULL;
}

int spill_copy(const struct spill *spill, struct outfile *file, struct error *err)
{
	struct buf room = BUF_INIT;
	size_t at = 0, len;

	for (;
	     (len = MIN(PIECE_BYTES, spill->stored - at)) && spill_read(spill, at, len, &room, err);
	     at += len)
		outfile_write(file, room.data, len);
	outfile_write(file, buf_text(&spill->held), spill->held.len);
	buf_release(&room);
	return at < spill->stored ? -1 : 0;
}
