/* Names and paths: the first line is an artifact's name, the rest a member's. */
#include "shards/artifact_names.h"

#include "base/path.h"
#include "base/utf8.h"
#include "fuzz.h"
#include "testid/identity.h"

static void check_paths(const char *path)
{
	struct buf once = BUF_INIT, safe = BUF_INIT;

	path_from_checkout(&once, path, "/checkout");
	FUZZ_REQUIRE(!text_contains(once.data, "\\") && !text_contains(once.data, "//"));
	path_add_safe_name(&safe, path, strlen(path));
	FUZZ_REQUIRE(safe.len && safe.len < 256 && !strchr(safe.data, '/'));
	FUZZ_REQUIRE(utf8_is_valid(safe.data) && !text_equals(safe.data, ".."));
	buf_release(&once);
	buf_release(&safe);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size), *member = text;
	const char *artifact = strsep(&member, "\n");
	struct file_record file = { .path = artifact, .member = member };
	struct placement placement = { 0 };
	struct buf scratch = BUF_INIT;

	file.origin = (struct origin){ .artifact = member ? artifact : NULL, .run_id = 12345678 };
	artifact_name_place(&placement, &file);
	FUZZ_REQUIRE(!placement.shard == !placement.shards && placement.shard <= placement.shards);
	FUZZ_REQUIRE(artifact_name_attempt(artifact) >= 0 && artifact_name_job_id(artifact) >= 0);
	artifact_name_add_logical(&scratch, artifact);
	FUZZ_REQUIRE(scratch.len <= strlen(artifact));
	identity_add_from_node_id(&scratch, artifact);
	check_paths(artifact);
	buf_release(&scratch);
	buf_release(&placement.config);
	free(text);
	return 0;
}
