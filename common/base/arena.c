#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_BLOCK_BYTES ((size_t)1024)
#define LARGEST_BLOCK_BYTES ((size_t)256 * 1024)
#define ALIGNMENT ((size_t)8)

struct arena_block {
	struct arena_block *older;
	size_t bytes;
	char data[];
};

static void free_blocks(struct arena_block *block)
{
	while (block) {
		struct arena_block *older = block->older;

		free(block);
		block = older;
	}
}

void arena_release(struct arena *arena)
{
	free_blocks(arena->newest);
	*arena = (struct arena){ 0 };
}

void arena_reset(struct arena *arena)
{
	struct arena_block *block = arena->newest;

	if (!block)
		return;
	free_blocks(block->older);
	block->older = NULL;
	arena->next = block->data;
	arena->left = block->bytes;
}

static void add_block(struct arena *arena, size_t needed)
{
	size_t usual = arena->newest ? 2 * arena->newest->bytes : FIRST_BLOCK_BYTES;
	size_t bytes = MAX(needed, MIN(usual, LARGEST_BLOCK_BYTES));
	struct arena_block *block;

	if (bytes > SIZE_MAX / 4)
		out_of_memory();
	block = xmalloc(sizeof(*block) + bytes);
	block->older = arena->newest;
	block->bytes = bytes;
	*arena = (struct arena){ .newest = block, .next = block->data, .left = bytes };
}

char *arena_bytes(struct arena *arena, size_t bytes)
{
	char *start;

	if (bytes > arena->left || !arena->next)
		add_block(arena, bytes);
	start = arena->next;
	arena->next += bytes;
	arena->left -= bytes;
	return start;
}

void *arena_alloc(struct arena *arena, size_t bytes)
{
	char *start = arena_bytes(arena, bytes + ALIGNMENT - 1);

	return memset(start + -(uintptr_t)start % ALIGNMENT, 0, bytes);
}

char *arena_strndup(struct arena *arena, const char *text, size_t len)
{
	char *copy = arena_bytes(arena, len + 1);

	memcpy(copy, text, len);
	copy[len] = '\0';
	return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}
