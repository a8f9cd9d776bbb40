#include "unpack/member_store.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "unpack/members.h"

/* libarchive only moves forward in a zip, so each reader needs a cursor of its own. */
struct cursor {
	struct members *members;
	int64_t next;
};

struct stored_zip {
	int fd;
	VECTOR(struct cursor) idle;
};

struct member_store {
	pthread_mutex_t lock; /* Guards users and the idle cursors. */
	size_t users;
	char *held;
	size_t held_bytes;
	struct stored_zip zips[MEMBER_STORE_MAX_ZIPS];
	size_t zip_count;
};

struct open_member {
	struct stored_member member;
	struct cursor cursor;
	size_t given;
};

/*
 * The memory of the store that was freed last. The allocator would hand so large a block back to
 * the kernel, and each archive would fault its pages in again.
 */
static _Atomic(char *) spare;

struct member_store *member_store_new(void)
{
	struct member_store *store = xcalloc(1, sizeof(*store));

	pthread_mutex_init(&store->lock, NULL);
	store->users = 1;
	store->held = atomic_exchange(&spare, NULL);
	if (!store->held)
		store->held = xmalloc(MEMBER_STORE_MEMORY_BYTES);
	return store;
}

void member_store_free(struct member_store *store)
{
	size_t users;

	if (!store)
		return;
	pthread_mutex_lock(&store->lock);
	users = --store->users;
	pthread_mutex_unlock(&store->lock);
	if (users)
		return;
	for (struct stored_zip *zip = store->zips; zip < store->zips + store->zip_count; zip++) {
		for (size_t i = 0; i < zip->idle.count; i++)
			members_free(zip->idle.items[i].members);
		free(zip->idle.items);
		close(zip->fd);
	}
	free(atomic_exchange(&spare, store->held));
	pthread_mutex_destroy(&store->lock);
	free(store);
}

char *member_store_room(struct member_store *store, size_t *size)
{
	*size = MEMBER_STORE_MEMORY_BYTES - store->held_bytes;
	return store->held + store->held_bytes;
}

struct stored_member member_store_hold(struct member_store *store, size_t len)
{
	const char *data = store->held + store->held_bytes;

	store->held_bytes += len;
	return (struct stored_member){ .store = store, .data = data, .len = len };
}

struct stored_zip *member_store_add_zip(struct member_store *store, int fd)
{
	fd = store->zip_count < MEMBER_STORE_MAX_ZIPS ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
	if (fd < 0)
		return NULL;
	store->zips[store->zip_count].fd = fd;
	return &store->zips[store->zip_count++];
}

/* Takes the idle cursor that is nearest before the member. If all are past it, one starts over. */
static struct cursor take_cursor(const struct stored_member *member)
{
	struct stored_zip *zip = member->zip;
	struct cursor cursor = { 0 };
	size_t best = 0;

	pthread_mutex_lock(&member->store->lock);
	for (size_t i = 1; i < zip->idle.count; i++)
		if ((uint64_t)(member->number - zip->idle.items[i].next) <
		    (uint64_t)(member->number - zip->idle.items[best].next))
			best = i;
	if (zip->idle.count) {
		cursor = zip->idle.items[best];
		zip->idle.items[best] = zip->idle.items[--zip->idle.count];
	}
	pthread_mutex_unlock(&member->store->lock);
	if (cursor.members && cursor.next <= member->number)
		return cursor;
	members_free(cursor.members);
	return (struct cursor){ members_open(zip->fd, PACKING_ZIP), 0 };
}

static ssize_t read_member(void *context, char *data, size_t size, struct error *err)
{
	struct open_member *in = context;
	struct member passed;

	if (!in->member.zip) {
		size = MIN(size, in->member.len - in->given);
		memcpy(data, in->member.data + in->given, size);
		in->given += size;
		return (ssize_t)size;
	}
	if (!in->cursor.members)
		in->cursor = take_cursor(&in->member);
	for (; in->cursor.next <= in->member.number; in->cursor.next++)
		if (members_next(in->cursor.members, &passed, err) <= 0)
			return error_set(err, "its archive changed while it was read");
	return members_read(in->cursor.members, data, size, err);
}

static void close_member(void *context)
{
	struct open_member *in = context;
	struct member_store *store = in->member.store;

	if (in->cursor.members) {
		pthread_mutex_lock(&store->lock);
		*VECTOR_PUSH(in->member.zip->idle) = in->cursor;
		pthread_mutex_unlock(&store->lock);
	}
	member_store_free(store);
	free(in);
}

struct gunzip *member_store_open(const struct stored_member *member)
{
	struct open_member *in = xcalloc(1, sizeof(*in));

	in->member = *member;
	pthread_mutex_lock(&member->store->lock);
	member->store->users++;
	pthread_mutex_unlock(&member->store->lock);
	return gunzip_from_reader((struct byte_reader){ read_member, close_member, in });
}
