#include "coverage/export_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/outfile.h"
#include "base/path.h"

static bool holds_only(const char *folder, bool (*test)(const char *path, const void *context),
		       const void *context)
{
	DIR *listing = opendir(folder);
	const struct dirent *entry;
	bool only = listing;

	while (only && (entry = readdir(listing))) {
		char *path = xasprintf("%s/%s", folder, entry->d_name);

		only = text_equals(entry->d_name, ".") || text_equals(entry->d_name, "..") ||
		       test(path, context);
		free(path);
	}
	if (listing)
		closedir(listing);
	return only;
}

char *cov_folder_make_twin(const char *folder,
			   bool (*is_replaced)(const char *path, const void *context),
			   const void *context)
{
	char *real = realpath(folder, NULL), *twin = NULL;
	struct stat old, made;

	if (real && stat(real, &old) == 0 && !fs_is_same(real, ".") && access(real, W_OK) == 0 &&
	    holds_only(real, is_replaced, context))
		twin = xasprintf("%.*s" OUTFILE_DRAFT_PREFIX "XXXXXX",
				 (int)(path_base(real) - real), real);
	free(real);
	if (twin && mkdtemp(twin)) {
		if (stat(twin, &made) == 0 && made.st_dev == old.st_dev &&
		    made.st_uid == old.st_uid && made.st_gid == old.st_gid &&
		    chmod(twin, old.st_mode & 07777) == 0)
			return twin;
		rmdir(twin);
	}
	free(twin);
	return NULL;
}

bool cov_folder_exchange(const char *folder, const char *twin)
{
	char *real = realpath(folder, NULL);
	bool exchanged = real && os_exchange(real, twin) == 0;

	free(real);
	return exchanged;
}
