#include "render/page/images.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/base64.h"
#include "base/path.h"
#include "unpack/members.h"

/* No SVG: that is a document, and may hold scripts and links. */
static const struct image_format {
	const char *type, *suffixes[2];
	size_t offset;
	const char *magic;
} formats[] = {
	{ "image/png", { ".png" }, 0, "\x89PNG\r\n\x1a\n" },
	{ "image/jpeg", { ".jpg", ".jpeg" }, 0, "\xff\xd8\xff" },
	{ "image/gif", { ".gif" }, 0, "GIF8" },
	{ "image/webp", { ".webp" }, 8, "WEBPVP8" },
};

static bool is_named_as_image(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(formats); i++)
		for (size_t s = 0; s < ARRAY_LEN(formats[i].suffixes) && formats[i].suffixes[s];
		     s++)
			if (text_ends_with_nocase(name, formats[i].suffixes[s]))
				return true;
	return false;
}

/* The key is the path, a NUL, and the member if there is one to look for. */
static size_t find_key(struct images *images, const char *path, const char *member)
{
	buf_set(&images->key, path);
	buf_putc(&images->key, '\0');
	buf_puts(&images->key, member);
	return table_find(&images->numbers, images->key.data, images->key.len);
}

static size_t stated_bytes(const struct images *images, size_t number)
{
	return *(size_t *)table_value(&images->numbers, number);
}

size_t images_want(struct images *images, const struct saved_file_row *file)
{
	size_t bytes = (size_t)file->bytes.value, number;

	if (!file->path || (file->packed && !file->member) || file->bytes.value <= 0 ||
	    bytes > IMAGE_MAX_BYTES || !is_named_as_image(text_or(file->member, file->path)))
		return TABLE_ABSENT;
	if (!images->numbers.count)
		images->numbers = (struct table)TABLE_INIT(size_t);
	number = find_key(images, file->path, file->packed ? file->member : NULL);
	if (number != TABLE_ABSENT || images->bytes + bytes > IMAGES_MAX_BYTES)
		return number;
	images->bytes += bytes;
	number = table_add(&images->numbers, images->key.data, images->key.len, NULL);
	*(size_t *)table_value(&images->numbers, number) = bytes;
	*VECTOR_PUSH(images->addresses) = (struct buf)BUF_INIT;
	if (file->packed)
		table_insert(&images->archives, file->path);
	return number;
}

/* Its first bytes tell its type, whatever its name says. With another size it is another file. */
static void keep(struct images *images, size_t number, const char *data, ssize_t len)
{
	struct buf *address = &images->addresses.items[number];

	if (len != (ssize_t)stated_bytes(images, number) || address->len)
		return;
	for (const struct image_format *at = formats; at < formats + ARRAY_LEN(formats); at++) {
		if ((size_t)len >= at->offset + strlen(at->magic) &&
		    !memcmp(data + at->offset, at->magic, strlen(at->magic))) {
			buf_printf(address, "data:%s;base64,", at->type);
			base64_add(address, data, (size_t)len);
			return;
		}
	}
}

/* A pipe would block, so only a plain file is opened. */
static int open_plain(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat info;

	if (fd < 0 || (fstat(fd, &info) == 0 && S_ISREG(info.st_mode)))
		return fd;
	close(fd);
	return -1;
}

static void load_file(struct images *images, size_t number, char *data)
{
	int fd = open_plain(table_key(&images->numbers, number));

	if (fd < 0)
		return;
	keep(images, number, data, pread(fd, data, IMAGE_MAX_BYTES + 1, 0));
	close(fd);
}

/* Each archive is gone through once, however many images it holds. */
static void load_archive(struct images *images, const char *path, char *data)
{
	int fd = open_plain(path);
	ssize_t got = fd < 0 ? 0 : pread(fd, data, PACKING_HEAD_BYTES, 0);
	enum packing packing = got > 0 ? packing_of(data, (size_t)got) : PACKING_NONE;
	struct members *members = packing == PACKING_NONE ? NULL : members_open(fd, packing);
	struct buf name = BUF_INIT;
	struct member member;
	struct error err;

	while (members && members_next(members, &member, &err) > 0) {
		size_t number;

		if (member.kind != MEMBER_FILE || !is_named_as_image(member.name))
			continue;
		path_normalize(&name, member.name);
		number = find_key(images, path, name.data + strspn(name.data, "/"));
		if (number != TABLE_ABSENT)
			keep(images, number, data,
			     members_read(members, data, IMAGE_MAX_BYTES + 1, &err));
	}
	members_free(members);
	buf_release(&name);
	if (fd >= 0)
		close(fd);
}

void images_load(struct images *images)
{
	char *data = xmalloc(IMAGE_MAX_BYTES + 1);

	for (size_t i = 0; i < images->numbers.count; i++)
		if (!table_has(&images->archives, table_key(&images->numbers, i)))
			load_file(images, i, data);
	for (size_t i = 0; i < images->archives.count; i++)
		load_archive(images, table_key(&images->archives, i), data);
	free(data);
}

void images_release(struct images *images)
{
	for (size_t i = 0; i < images->addresses.count; i++)
		buf_release(&images->addresses.items[i]);
	free(images->addresses.items);
	table_release(&images->numbers);
	table_release(&images->archives);
	buf_release(&images->key);
}
