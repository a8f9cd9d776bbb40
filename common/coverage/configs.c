#include "coverage/configs.h"

#include "shards/artifact_names.h"

#define GUID_BYTES 36

static void release_config(struct cov_config *config)
{
	cov_set_free(config->sets.set);
	cov_set_free(config->sets.traced);
}

void cov_configs_release(struct cov_configs *configs)
{
	for (size_t i = 0; i < configs->all.count; i++)
		release_config(&configs->all.items[i]);
	free(configs->all.items);
	table_release(&configs->by_name);
}

/* dotnet test puts each report in a folder with a random name. */
void cov_config_add_name(struct buf *out, const struct file_record *file)
{
	struct placement placement = { 0 };
	struct buf name = BUF_INIT;

	artifact_name_place(&placement, file);
	for (const char *at = buf_text(&placement.config); at;
	     at = text_after(strchr(at, '/'), "/")) {
		size_t len = strcspn(at, "/");

		if (len != GUID_BYTES || strspn(at, "0123456789abcdef-") != len)
			buf_printf(&name, "%s%.*s", name.len ? "/" : "", (int)len, at);
	}
	cov_add_clean_name(out, buf_text(&name));
	buf_release(&name);
	buf_release(&placement.config);
}

struct cov_sets cov_configs_sets_for(struct cov_configs *configs, const struct file_record *file,
				     struct cov_sets whole)
{
	struct buf name = BUF_INIT;
	size_t entry;
	bool added;

	cov_config_add_name(&name, file);
	buf_puts(&name, name.len ? "" : ".");
	entry = table_add(&configs->by_name, name.data, name.len, &added);
	if (added)
		*VECTOR_PUSH(configs->all) = (struct cov_config){
			.name = table_key(&configs->by_name, entry),
			.sets = { cov_set_new_part(whole.set), cov_set_new_part(whole.traced) },
		};
	buf_release(&name);
	return configs->all.items[entry].sets;
}

static int compare_configs(const void *left, const void *right)
{
	return strcmp(((const struct cov_config *)left)->name,
		      ((const struct cov_config *)right)->name);
}

void cov_configs_finish(struct cov_configs *configs)
{
	size_t kept = 0;

	for (size_t i = 0; i < configs->all.count; i++) {
		struct cov_config config = configs->all.items[i];

		config.result = cov_set_finish(config.sets.set);
		if (config.result.count)
			configs->all.items[kept++] = config;
		else
			release_config(&config);
	}
	configs->all.count = kept;
	VECTOR_SORT(configs->all, compare_configs);
}
