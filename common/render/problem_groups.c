#include "render/problem_groups.h"

#include "base/table.h"

static const struct {
	enum figure figure;
	const char *kinds;
} bearings[] = {
	{ FIGURE_COUNTS, " shard-overlap unread-format empty-config run-in-progress " },
	{ FIGURE_NEW, " no-history bad-history unread-history no-past request-budget "
		      "quarantine-expired " },
	{ FIGURE_SLOWER, " bad-baseline partial-results " },
	{ FIGURE_COVERAGE,
	  " empty-coverage damaged-coverage not-coverage unread-coverage "
	  "ambiguous-path summary-only lost-files mixed-commits analysis-failed "
	  "no-percentage bad-diff empty-diff empty-part unmatched-path bad-base " },
};

enum figure problem_figure(const struct problem_record *warning)
{
	char *word = xasprintf(" %s ", text_or(warning->kind, "?"));
	enum figure figure = warning->lowered ? FIGURE_COUNTS : FIGURE_NONE;

	for (size_t i = 0; i < ARRAY_LEN(bearings); i++)
		if (strstr(bearings[i].kinds, word))
			figure = bearings[i].figure;
	free(word);
	return figure;
}

/* A message about a file is its name, a colon and the remark. NULL for any other. */
static const char *remark_of(const struct problem_record *problem)
{
	if (!problem->path || !problem->message || problem->url)
		return NULL;
	return text_after(strstr(problem->message, ": "), ": ");
}

/* The number of a group, from 1; a new entry is 0. */
static size_t *find_number(struct table *table, const char *kind, const char *text)
{
	char *key = xasprintf("%s\n%s", text_or(kind, ""), text);
	size_t *number = table_put(table, key);

	free(key);
	return number;
}

static size_t add_group(struct problem_groups *groups, const struct problem_record *problem)
{
	*VECTOR_PUSH(*groups) = (struct problem_group){ .first = problem };
	return groups->count;
}

/* number is that of the remark in its group, from 1, or 0 if it is new there. */
static void add_remark(struct problem_group *group, size_t *number, const char *subject,
		       const char *text)
{
	const char *first = group->count++ ? remark_of(group->first) : "";
	const char *rest = text_after(strstr(first, ": "), ": ");

	if (rest && !strncmp(first, text, (size_t)(rest - first)))
		text += rest - first;
	if (!*number) {
		*VECTOR_PUSH(group->remarks) = (struct problem_remark){ text, subject, 0 };
		*number = group->remarks.count;
	}
	group->remarks.items[*number - 1].count++;
}

void problem_groups_make(struct problem_groups *groups,
			 const struct problem_record *const *problems, size_t count,
			 struct arena *memory)
{
	struct table by_subject = TABLE_INIT(size_t), by_remark = TABLE_INIT(size_t),
		     said = TABLE_INIT(size_t);
	struct buf key = BUF_INIT;

	for (size_t i = 0; i < count; i++) {
		const char *remark = remark_of(problems[i]), *subject;
		size_t *number;

		if (!remark) {
			add_group(groups, problems[i]);
			groups->items[groups->count - 1].count = 1;
			continue;
		}
		subject = arena_strndup(memory, problems[i]->message,
					(size_t)(remark - problems[i]->message) - strlen(": "));
		number = find_number(&by_subject, problems[i]->kind, subject);
		if (!*number) {
			size_t *alike = find_number(&by_remark, problems[i]->kind, remark);

			*number = *alike = *alike ? *alike : add_group(groups, problems[i]);
			*VECTOR_PUSH(groups->items[*number - 1].subjects) = subject;
		}
		buf_clear(&key);
		buf_printf(&key, "%zu %s", *number, remark);
		add_remark(&groups->items[*number - 1], table_put(&said, key.data), subject,
			   remark);
	}
	table_release(&by_subject);
	table_release(&by_remark);
	table_release(&said);
	buf_release(&key);
}

void problem_groups_release(struct problem_groups *groups)
{
	for (size_t i = 0; i < groups->count; i++) {
		free(groups->items[i].subjects.items);
		free(groups->items[i].remarks.items);
	}
	free(groups->items);
}

void problem_group_add_remark(struct buf *out, const struct problem_group *group, size_t index)
{
	const struct problem_remark *remark = &group->remarks.items[index];

	buf_puts(out, remark->text);
	if (remark->count < group->subjects.count && remark->count == 1)
		buf_printf(out, " (only in %s)", remark->subject);
	else if (remark->count < group->subjects.count)
		buf_printf(out, " (in %zu of the files)", remark->count);
}
