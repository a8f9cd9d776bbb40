#include "report/case_spool.h"

#include <unistd.h>

#include "base/fs.h"
#include "report/case_pack.h"

#define BLOCK_BYTES ((size_t)1024 * 1024)

static void empty(struct case_spool *held)
{
	if (held->spilled_blocks)
		close(held->fd);
	held->spilled_blocks = 0;
	held->failed = false;
	buf_clear(&held->packed);
}

void case_spool_release(struct case_spool *held)
{
	empty(held);
	buf_release(&held->packed);
}

/* In the file, each block stands behind its length. */
static int spill(struct case_spool *held)
{
	const struct buf *block = &held->packed;

	if (!held->spilled_blocks) {
		held->fd = fs_open_scratch(&held->failure);
		if (held->fd < 0)
			return -1;
	}
	held->spilled_blocks++;
	if (fs_write_all(held->fd, &block->len, sizeof(block->len)) < 0 ||
	    fs_write_all(held->fd, block->data, block->len) < 0)
		return error_errno(&held->failure, "cannot write a temporary file");
	buf_clear(&held->packed);
	return 0;
}

void case_spool_add(struct case_spool *held, const struct execution *execution, uint64_t tag)
{
	if (held->failed)
		return;
	if (!held->packed.data)
		buf_reserve(&held->packed, BLOCK_BYTES / 4);
	buf_add(&held->packed, &tag, sizeof(tag));
	case_pack_add(&held->packed, execution);
	held->failed = held->packed.len >= BLOCK_BYTES && spill(held) < 0;
}

static int read_block(int fd, off_t *offset, struct buf *block, struct error *err)
{
	size_t len;

	buf_clear(block);
	if (pread(fd, &len, sizeof(len), *offset) != sizeof(len) ||
	    pread(fd, buf_reserve(block, len), len, *offset + (off_t)sizeof(len)) != (ssize_t)len)
		return error_errno(err, "cannot read a temporary file");
	buf_advance(block, len);
	*offset += (off_t)(sizeof(len) + len);
	return 0;
}

static void replay_block(struct buf *block, case_spool_taker *take, void *context)
{
	struct execution execution;
	uint64_t tag;

	for (char *at = block->data; block->len && at < block->data + block->len;) {
		memcpy(&tag, at, sizeof(tag));
		at += sizeof(tag);
		case_pack_take(&at, &execution);
		take(&execution, tag, context);
	}
}

int case_spool_visit(struct case_spool *held, case_spool_taker *take, void *context,
		     struct error *err)
{
	/* The block that could not be written is still in memory. */
	size_t blocks = held->spilled_blocks - (held->failed && held->spilled_blocks);
	struct buf block = BUF_INIT;
	off_t offset = 0;
	int rc = 0;

	for (size_t i = 0; i < blocks && (rc = read_block(held->fd, &offset, &block, err)) == 0;
	     i++)
		replay_block(&block, take, context);
	if (rc == 0)
		replay_block(&held->packed, take, context);
	if (held->failed)
		rc = error_set(err, "%s", held->failure.message);
	buf_release(&block);
	return rc;
}

int case_spool_replay(struct case_spool *held, case_spool_taker *take, void *context,
		      struct error *err)
{
	int rc = case_spool_visit(held, take, context, err);

	empty(held);
	return rc;
}
