#include "judge/disabled_tests.h"

#include "base/os.h"
#include "parse/json_load.h"

#define BLANKS " \t"

/* PyTorch's platforms, each with the words that stand for it in a configuration's name. */
static const char *const platforms[][4] = {
	{ "mac", "macos" }, { "win", "windows" }, { "linux", "ubuntu" }, { "rocm" },	 { "xpu" },
	{ "asan" },	    { "dynamo" },	  { "dynamo_wrapped" },	 { "inductor" }, { "slow" },
};

/* What PyTorch adds to the name of a test for each device and type that it is made for. */
static const char *const device_suffixes[] = {
	"_cpu", "_cuda", "_mps", "_xpu", "_meta", "_lazy", "_xla", "_hpu", "_privateuse1",
};
static const char *const dtype_suffixes[] = {
	"_bool",    "_uint8",	  "_uint16",	"_uint32",     "_uint64",   "_int8",
	"_int16",   "_int32",	  "_int64",	"_float16",    "_bfloat16", "_float32",
	"_float64", "_complex32", "_complex64", "_complex128",
};

/* Unknown platforms are dropped, as PyTorch drops them, even if that leaves none. */
static struct texts take_platforms(struct quarantine_file *file, const json_t *list)
{
	size_t most = MIN(json_array_size(list), ARRAY_LEN(platforms));
	const char **words = arena_alloc(&file->memory, most * sizeof(*platforms));
	size_t count = 0;

	for (size_t p = 0; p < ARRAY_LEN(platforms); p++) {
		bool named = false;

		for (size_t i = 0; i < json_array_size(list); i++)
			for (const char *const *word = platforms[p]; *word; word++)
				named |= text_equals_nocase(
					json_string_value(json_array_get(list, i)), *word);
		for (const char *const *word = platforms[p]; named && *word; word++)
			words[count++] = *word;
	}
	return (struct texts){ words, count };
}

/* "test_a (__main__.TestX)": [NUMBER, URL, PLATFORMS], or the same without the number. */
static void take_disabled_test(struct quarantine_file *file, const char *key, const json_t *value)
{
	const char *method = text_skip_space(key);
	const char *class = text_skip_space(method + strcspn(method, BLANKS));
	const char *end = class + strcspn(class, ")" BLANKS), *piece = end;
	size_t size = json_array_size(value);

	if (*class != '(' || !json_is_array(json_array_get(value, size - 1))) {
		char *flaw = xasprintf(
			"\"%s\" is not of the form \"NAME (CLASS)\": [URL, PLATFORMS]", key);

		*VECTOR_PUSH(file->flaws) = arena_strdup(&file->memory, flaw);
		free(flaw);
		return;
	}
	while (piece > class + 1 && piece[-1] != '.')
		piece--;
	*VECTOR_PUSH(file->entries) = (struct quarantine_entry){
		.text = arena_strdup(&file->memory, key),
		.link = arena_strdup(&file->memory,
				     json_string_value(json_array_get(value, size - 2))),
		.platforms = take_platforms(file, json_array_get(value, size - 1)),
		.method = arena_strndup(&file->memory, method, strcspn(method, BLANKS)),
		.class_prefix = arena_strndup(&file->memory, piece, (size_t)(end - piece)),
	};
}

int disabled_tests_read(struct quarantine_file *file, const struct buf *text, struct error *err)
{
	struct source *source = source_from_memory(text->data, text->len);
	json_t *tests = json_from_source(source, err), *value;
	const char *key;

	source_free(source);
	if (!tests)
		return -1;
	json_object_foreach(tests, key, value)
		take_disabled_test(file, key, value);
	json_decref(tests);
	return 0;
}

/* The length of the first len bytes of name, less the one of suffixes that they end in. */
static size_t strip(const char *name, size_t len, const char *const *suffixes, size_t count)
{
	const char *last = memrchr(name, '_', len);
	size_t kept = last ? (size_t)(last - name) : len;

	for (size_t i = 0; last && i < count; i++)
		if (!strncmp(last, suffixes[i], len - kept) && !suffixes[i][len - kept])
			return kept;
	return len;
}

struct disabled_stems disabled_tests_stems(const char *name)
{
	size_t len = strlen(name);
	size_t untyped = strip(name, len, dtype_suffixes, ARRAY_LEN(dtype_suffixes));
	size_t bare = strip(name, untyped, device_suffixes, ARRAY_LEN(device_suffixes));
	struct disabled_stems stems = { { len }, 1 };

	if (untyped < len)
		stems.lens[stems.count++] = untyped;
	if (bare < untyped)
		stems.lens[stems.count++] = bare;
	return stems;
}
