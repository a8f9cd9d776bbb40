#include "unpack/false_archive.h"

#include "base/utf8.h"
#include "shards/artifact_names.h"
#include "unpack/file_kind.h"

/* Two empty headers, and the record to which most programs pad them. */
#define TAR_END_BYTES 1024
#define TAR_RECORD_BYTES 10240

enum false_archive false_archive_of(const char *name, const char *head, size_t len)
{
	size_t at = utf8_bom_len(head, len);

	if (!artifact_name_is_archive(name) || file_kind_is_apple_metadata(name))
		return FALSE_ARCHIVE_NO;
	if (!len)
		return FALSE_ARCHIVE_NO_BYTES;
	while (at < len && ascii_is_space(head[at]))
		at++;
	return at < len && (head[at] == '<' || head[at] == '{') ? FALSE_ARCHIVE_FOR_READER
								: FALSE_ARCHIVE_OTHER;
}

const char *false_archive_damage(enum false_archive kind)
{
	if (kind == FALSE_ARCHIVE_NO_BYTES)
		return "the archive is empty";
	return kind == FALSE_ARCHIVE_OTHER
		       ? "it is named as an archive but is none; if it is a fixture, --exclude it"
		       : NULL;
}

bool false_archive_is_empty_tar(const char *name, const char *data, size_t len)
{
	return (len == TAR_END_BYTES || len == TAR_RECORD_BYTES) &&
	       artifact_name_is_archive(name) && !text_ends_with_nocase(name, ".zip") && !*data &&
	       !memcmp(data, data + 1, len - 1);
}
