#include "runner/go/args.h"

#include "base/env.h"

static const char with_value[] =
	" C asmflags bench benchtime blockprofile blockprofilerate buildmode compiler count"
	" covermode coverpkg coverprofile cpu cpuprofile exec fuzz fuzzminimizetime fuzztime"
	" gccgoflags gcflags installsuffix ldflags list memprofile memprofilerate mod modfile"
	" mutexprofile mutexprofilefraction o outputdir overlay p parallel pgo pkgdir run shuffle"
	" skip tags timeout toolexec trace vet ";
static const char without_value[] =
	" a artifacts asan benchmem buildvcs c cover failfast fullpath h help json linkshared"
	" modcacherw msan n race short trimpath v work x ";
static const char for_list[] = " C asan mod modfile msan overlay race tags ";

struct flag {
	const char *name; /* Not ended by a NUL. */
	size_t len;
	const char *value;
	size_t words;
};

static bool is_among(const struct flag *flag, const char *names)
{
	for (const char *at = names; (at = strchr(at, ' ')) && *++at;)
		if (!strncmp(at, flag->name, flag->len) && at[flag->len] == ' ')
			return true;
	return false;
}

/* A word that is no flag has no name; all from "-args" on are one such. */
static struct flag flag_at(struct texts args, size_t at)
{
	const char *word = args.items[at], *name = text_after(word, "-");
	struct flag flag = { .name = "", .value = "true", .words = 1 };

	if (!name)
		return flag;
	name += *name == '-';
	if (!*name || text_equals(name, "args")) {
		flag.words = args.count - at;
		return flag;
	}
	flag.name = text_or(text_after(name, "test."), name);
	flag.len = strcspn(flag.name, "=");
	if (flag.name[flag.len])
		flag.value = flag.name + flag.len + 1;
	else if (is_among(&flag, with_value) && at + 1 < args.count)
		flag.value = args.items[at + flag.words++];
	return flag;
}

/* After a flag that go does not know, no word is a package. */
struct go_args go_args_split(struct texts args)
{
	size_t first = 0, end;

	while (first < args.count) {
		struct flag flag = flag_at(args, first);

		if (!is_among(&flag, with_value) && !is_among(&flag, without_value))
			break;
		first += flag.words;
	}
	for (end = first; end < args.count && *args.items[end] != '-';)
		end++;
	return (struct go_args){ { args.items, first },
				 { args.items + first, end - first },
				 { args.items + end, args.count - end } };
}

static const char *find(struct texts flags, const char *name, const char *value)
{
	struct flag flag;

	for (size_t at = 0; at < flags.count; at += flag.words) {
		flag = flag_at(flags, at);
		if (flag.len == strlen(name) && !strncmp(flag.name, name, flag.len))
			value = flag.value;
	}
	return value;
}

const char *go_args_flag(const struct go_args *args, const char *name)
{
	return find(args->after, name, find(args->before, name, NULL));
}

/* Blanks part the words of GOFLAGS, and a whole word may be in quotes. */
const char *go_args_setting(const struct go_args *args, const char *name, struct arena *memory)
{
	const char *at = text_or(env_text("GOFLAGS"), ""), *value = NULL;

	while (*(at = text_skip_space(at))) {
		const char *ends = *at == '"' ? "\"" : *at == '\'' ? "'" : " \t\r\n";
		const char *start = at + (*at == *ends);
		size_t len = strcspn(start, ends);
		const char *word = arena_strndup(memory, start, len);

		value = find((struct texts){ &word, 1 }, name, value);
		at = start + len + (start[len] != '\0');
	}
	return find(args->after, name, find(args->before, name, value));
}

bool go_flag_is_on(const char *value)
{
	return value && !text_equals_nocase(value, "false") && !text_equals(value, "0");
}

static void add_flags(struct words *out, struct texts flags, const char *names, bool wanted)
{
	struct flag flag;

	for (size_t at = 0; at < flags.count; at += flag.words) {
		flag = flag_at(flags, at);
		if (is_among(&flag, names) == wanted)
			words_add_all(out, (struct texts){ flags.items + at, flag.words });
	}
}

void go_args_add_without(struct words *out, struct texts flags, const char *names)
{
	add_flags(out, flags, names, false);
}

void go_args_add_for_list(struct words *out, const struct go_args *args)
{
	add_flags(out, args->before, for_list, true);
	add_flags(out, args->after, for_list, true);
}
