#include "probe/probe_output.h"

#include "base/table.h"
#include "base/text.h"
#include "base/utf8.h"

#define MAX_LINE_BYTES 200

void probe_output_add_first_line(struct buf *out, const char *output)
{
	const char *line = text_skip_space(output);

	buf_add(out, line, utf8_floor(line, MIN(strcspn(line, "\r\n"), MAX_LINE_BYTES)));
	text_trim(out);
}

void probe_output_first_line(const char *output, struct finding *finding)
{
	finding->present = true;
	probe_output_add_first_line(&finding->text, output);
}

/* The first word such as 1.15.0 in text, or NULL. */
static const char *find_version(const char *text, int *len)
{
	for (const char *at = text; *at; at++) {
		size_t digits = strspn(at, "0123456789");

		if (digits && at[digits] == '.' && ascii_is_digit(at[digits + 1])) {
			*len = (int)MIN(strspn(at, "0123456789."), MAX_LINE_BYTES);
			return at;
		}
		at += digits ? digits - 1 : 0;
	}
	return NULL;
}

void probe_output_version(const char *output, struct finding *finding)
{
	int len;
	const char *version = find_version(output, &len);

	finding->present = true;
	if (version)
		buf_add(&finding->text, version, (size_t)len);
}

void probe_output_mpi(const char *output, struct finding *finding)
{
	/* Those built on another implementation may mention it too, so they come first. */
	static const struct {
		const char *sign, *name;
	} implementations[] = {
		{ "Intel(R) MPI", "Intel MPI" },
		{ "Spectrum MPI", "Spectrum MPI" },
		{ "MVAPICH", "MVAPICH" },
		{ "Open MPI", "Open MPI" },
		{ "OpenRTE", "Open MPI" },
		{ "HYDRA", "MPICH" },
		{ "MPICH", "MPICH" },
	};
	int len;
	const char *version = find_version(output, &len);

	for (size_t i = 0; i < ARRAY_LEN(implementations); i++) {
		if (text_contains(output, implementations[i].sign)) {
			finding->present = true;
			buf_puts(&finding->text, implementations[i].name);
			if (version)
				buf_printf(&finding->text, " %.*s", len, version);
			return;
		}
	}
	probe_output_first_line(output, finding);
}

static bool names_a_gpu(const char *entry, int64_t listed)
{
	int64_t index;

	if (number_take(&entry, &index))
		return index < listed;
	return text_starts_with(entry, "GPU-") || text_starts_with(entry, "MIG-");
}

/* A list such as "0,2" ends at its first bad entry, so "-1" and Slurm's "NoDevFiles" hide all. */
static int64_t count_visible(const char *list, int64_t listed)
{
	int64_t count = 0;

	while (list && count < listed && names_a_gpu(text_skip_space(list), listed)) {
		count++;
		list = strchr(list, ',');
		list = list ? list + 1 : NULL;
	}
	return count;
}

/* Tells whether a line stands for a GPU, and adds the GPU's architecture if it shows one. */
typedef bool gpu_line_fn(const char *line, struct buf *architecture);

static void find_gpus(const char *output, gpu_line_fn *is_gpu, const char *visibility_variable,
		      struct finding *finding)
{
	const char *visible = getenv(visibility_variable);
	struct buf architecture = BUF_INIT;
	struct table seen = { 0 };
	char *copy = xstrdup(output);
	int64_t listed = 0;

	for (char *rest = copy; rest; buf_clear(&architecture)) {
		listed += is_gpu(text_skip_space(strsep(&rest, "\n")), &architecture);
		if (architecture.len && table_insert(&seen, architecture.data))
			buf_printf(&finding->text, "%s%s", seen.count > 1 ? "," : "",
				   architecture.data);
	}
	finding->count = known_int(visible ? count_visible(visible, listed) : listed);
	finding->present = finding->count.value > 0;
	if (!finding->present) {
		buf_set(&finding->text, listed ? visibility_variable : "no GPU is listed");
		buf_puts(&finding->text, listed ? " hides every GPU" : NULL);
	}
	table_release(&seen);
	buf_release(&architecture);
	free(copy);
}

/*
 * "NVIDIA A100-SXM4-40GB, 8.0" is sm_80; "GPU 0: Tesla K80 (UUID: ...)" shows no architecture.
 * Warnings may stand between such lines.
 */
static bool is_nvidia_gpu(const char *line, struct buf *architecture)
{
	const char *comma = strrchr(line, ',');
	const char *at = comma ? text_skip_space(comma + 1) : "";
	int64_t major, minor;

	if (text_contains(at, "N/A") ||
	    (text_starts_with(line, "GPU ") && text_contains(line, "(UUID: ")))
		return true;
	if (!number_take(&at, &major) || *at++ != '.' || !number_take(&at, &minor))
		return false;
	buf_puts(architecture, "sm_");
	number_add_int(architecture, major);
	number_add_int(architecture, minor);
	return true;
}

/* "Name: gfx90a" is an agent; its instruction sets follow as "Name: amdgcn-amd-amdhsa--gfx90a". */
static bool is_amd_gpu(const char *line, struct buf *architecture)
{
	const char *name = text_skip_space(text_or(text_after(line, "Name:"), ""));

	if (!text_starts_with(name, "gfx"))
		return false;
	probe_output_add_first_line(architecture, name);
	return true;
}

void probe_output_nvidia(const char *output, struct finding *finding)
{
	find_gpus(output, is_nvidia_gpu, "CUDA_VISIBLE_DEVICES", finding);
}

void probe_output_amd(const char *output, struct finding *finding)
{
	find_gpus(output, is_amd_gpu, "HIP_VISIBLE_DEVICES", finding);
}
