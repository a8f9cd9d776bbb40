/* Unpacking: whatever the archive holds, only whole plain files appear, and all in the folder. */
#include "unpack/archive.h"

#include <ftw.h>
#include <unistd.h>

#include "base/fs.h"
#include "fuzz.h"

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)kind, (void)place;
	FUZZ_REQUIRE(S_ISREG(status->st_mode) || S_ISDIR(status->st_mode));
	return remove(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct unpack_request request = { .name = "in.zip", .limits = { 1 << 20, 50, 3 } };
	char folder[] = "/tmp/testpipe-fuzz-XXXXXX";
	struct unpacked result = { 0 };
	struct stat status;
	struct error err;

	if (!packing_of((const char *)data, size))
		return 0;
	request.fd = fs_open_scratch(&err);
	request.into = mkdtemp(folder);
	FUZZ_REQUIRE(request.into && fs_write_all(request.fd, data, size) == 0);
	request.to_store = size % 2;
	unpack_archive(&request, &result);
	for (size_t i = 0; i < result.files.count; i++) {
		const struct unpacked_file *file = &result.files.items[i];

		FUZZ_REQUIRE(text_starts_with(file->path, folder) &&
			     !text_contains(file->path, "/../"));
		if (file->stored.store)
			FUZZ_REQUIRE(file->stored.zip || (int64_t)file->stored.len == file->bytes);
		else
			FUZZ_REQUIRE(lstat(file->path, &status) == 0 &&
				     status.st_size == file->bytes);
	}
	FUZZ_REQUIRE(nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0);
	unpacked_release(&result);
	close(request.fd);
	return 0;
}
