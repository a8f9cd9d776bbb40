/* A packed history: whatever the file holds, it is refused or gives an index that can be saved. */
#include "base/fs.h"
#include "fuzz.h"
#include "keep/copy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char folder[] = "/tmp/testpipe-fuzz-XXXXXX";
	struct copy copy;
	struct error err;

	FUZZ_REQUIRE(mkdtemp(folder));
	copy_init(&copy, folder);
	/* No mutation gets past gzip's checksum, so the input also stands for the index itself. */
	FUZZ_REQUIRE(outfile_save(copy.paths[COPY_PART_INDEX], data, size, &err) == 0);
	if (copy_is_packed(copy.paths[COPY_PART_INDEX])
		    ? copy_unpack(&copy, copy.paths[COPY_PART_INDEX], &err) == 0
		    : copy_read_index(&copy, &err) == 0)
		FUZZ_REQUIRE(copy_write_index(&copy, &err) == 0);
	copy_release(&copy);
	fs_remove_tree(folder);
	return 0;
}
