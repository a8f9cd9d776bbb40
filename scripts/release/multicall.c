/*
 * The one program of the static release. It holds every tool, and runs the one that it is named
 * after or, as "testpipe TOOL ...", the one that its first argument names.
 */
#include "base/alloc.h"
#include "base/diag.h"
#include "base/status.h"
#include "base/text.h"
#include "base/version.h"

/*
 * mk/dist.mk renames the main() of cmd/merge-junit.c to merge_junit_main(), and so on, and defines
 * EACH_TOOL(X) as X("merge-junit", merge_junit_main) and its like.
 */
/* clang-format off */
#define DECLARE_TOOL(name, function) int function(int argc, char **argv);
#define LIST_TOOL(name, function) { name, function },
/* clang-format on */

EACH_TOOL(DECLARE_TOOL)

static const struct tool {
	const char *name;
	int (*run)(int argc, char **argv);
} tools[] = { EACH_TOOL(LIST_TOOL) };

static const struct tool *find_tool(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(tools); i++)
		if (text_equals(tools[i].name, name))
			return &tools[i];
	return NULL;
}

static void list_tools(FILE *out, const char *indent)
{
	for (size_t i = 0; i < ARRAY_LEN(tools); i++)
		fprintf(out, "%s%s\n", indent, tools[i].name);
}

static void print_help(FILE *out)
{
	fputs("Usage: testpipe TOOL [ARGUMENT]...\n"
	      "   or: testpipe --list | --version | --help\n"
	      "\n"
	      "Runs one of these tools, as does a link to it that has the tool's name:\n",
	      out);
	list_tools(out, "  ");
}

static enum status answer(const char *word)
{
	if (text_equals(word, "--help") || text_equals(word, "-h")) {
		print_help(stdout);
	} else if (text_equals(word, "--list")) {
		list_tools(stdout, "");
	} else if (text_equals(word, "--version")) {
		puts("testpipe " TESTPIPE_VERSION);
	} else {
		diag_set_tool("testpipe");
		if (word)
			diag_print(NULL, "'%s' is not one of its tools", word);
		print_help(stderr);
		return STATUS_USAGE;
	}
	return fclose(stdout) ? STATUS_INCOMPLETE : STATUS_OK;
}

int main(int argc, char **argv)
{
	const struct tool *tool;
	const char *slash;

	if (argc < 1)
		return STATUS_USAGE;
	slash = strrchr(argv[0], '/');
	tool = find_tool(slash ? slash + 1 : argv[0]);
	if (tool)
		return tool->run(argc, argv);
	tool = find_tool(argv[1]);
	return tool ? tool->run(argc - 1, argv + 1) : (int)answer(argv[1]);
}
