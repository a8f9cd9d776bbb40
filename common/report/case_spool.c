#include "report/case_spool.h"

#include "report/case_pack.h"

#define BLOCK_BYTES ((size_t)1024 * 1024)

void case_spool_release(struct case_spool *held)
{
	spill_release(&held->packed);
	free(held->block_ends.items);
	*held = (struct case_spool){ 0 };
}

void case_spool_add(struct case_spool *held, const struct execution *execution, uint64_t tag)
{
	struct buf *block = &held->packed.held;

	if (held->packed.failed)
		return;
	buf_reserve(block, block->data ? 0 : BLOCK_BYTES / 4);
	buf_add(block, &tag, sizeof(tag));
	case_pack_add(block, execution);
	if (spill_settle(&held->packed, BLOCK_BYTES) == 0 && !block->len)
		*VECTOR_PUSH(held->block_ends) = held->packed.stored;
}

int case_spool_visit(struct case_spool *held, case_spool_taker *take, void *context,
		     struct error *err)
{
	size_t start = 0, total = held->packed.stored + held->packed.held.len;
	struct buf room = BUF_INIT;
	struct execution execution;
	uint64_t tag;

	for (size_t i = 0; start < total; i++) {
		size_t len =
			(i < held->block_ends.count ? held->block_ends.items[i] : total) - start;
		char *block = spill_read(&held->packed, start, len, &room, err);

		if (!block)
			break;
		for (char *at = block; at < block + len;) {
			memcpy(&tag, at, sizeof(tag));
			at += sizeof(tag);
			case_pack_take(&at, &execution);
			take(&execution, tag, context);
		}
		start += len;
	}
	buf_release(&room);
	if (held->packed.failed)
		return error_set(err, "%s", held->packed.failure.message);
	return start < total ? -1 : 0;
}

int case_spool_replay(struct case_spool *held, case_spool_taker *take, void *context,
		      struct error *err)
{
	int rc = case_spool_visit(held, take, context, err);

	case_spool_release(held);
	return rc;
}
