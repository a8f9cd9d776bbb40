/* The input as what each probed program prints, as a need, and as a file of capabilities. */
#include "fuzz.h"
#include "probe/capability.h"
#include "probe/probe_output.h"

static void read_as_answers(const char *text)
{
	void (*const answers[])(const char *, struct finding *) = {
		probe_output_nvidia,  probe_output_amd,	       probe_output_mpi,
		probe_output_version, probe_output_first_line,
	};

	for (size_t i = 0; i < ARRAY_LEN(answers); i++) {
		struct finding finding = { 0 };

		answers[i](text, &finding);
		FUZZ_REQUIRE(finding.present || finding.text.len);
		FUZZ_REQUIRE(!strchr(buf_text(&finding.text), '\n'));
		buf_release(&finding.text);
	}
}

static void hold_against(const struct capabilities *found, const char *text)
{
	struct buf why = BUF_INIT;
	struct need need;

	if (need_parse(text, &need))
		FUZZ_REQUIRE(need_is_met(&need, found, &why) == !why.len);
	buf_release(&why);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct source *source = source_from_memory(data, size);
	struct capabilities found = CAPABILITIES_INIT;
	char *text = xstrndup((const char *)data, size);
	struct error err = ERROR_INIT;

	read_as_answers(text);
	if (capabilities_read(&found, source, &err) < 0)
		FUZZ_REQUIRE(*err.message);
	hold_against(&found, text);
	hold_against(&found, "gpu>=2");
	capabilities_release(&found);
	source_free(source);
	free(text);
	return 0;
}
