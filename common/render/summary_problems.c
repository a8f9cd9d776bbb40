/* The summary's lists of missing evidence, gates and warnings. */
#include "render/markdown.h"
#include "render/summary_parts.h"

#define OPEN_CAVEATS 3

static void add_labelled(struct summary *summary, const char *label, const char *message)
{
	buf_puts(summary->out, "**");
	markdown_add_prose(summary->out, label);
	buf_puts(summary->out, ":** ");
	markdown_add_prose(summary->out, message);
}

static void add_group(struct summary *summary, const void *items, size_t index)
{
	const struct problem_group *group = &((const struct problem_groups *)items)->items[index];
	const struct problem_record *first = group->first;

	add_labelled(summary, text_or(first->kind, "problem"),
		     group->count > 1 ? group->remarks.items[0].text : first->message);
	summary_add_reference(summary, "see more", first->url);
	if (group->count == 1)
		return;
	for (size_t i = 1; i < MIN(group->remarks.count, PROBLEM_REMARKS_SHOWN); i++) {
		struct buf remark = BUF_INIT;

		problem_group_add_remark(&remark, group, i);
		buf_puts(summary->out, "<br>");
		markdown_add_prose(summary->out, buf_text(&remark));
		buf_release(&remark);
	}
	if (group->remarks.count > PROBLEM_REMARKS_SHOWN)
		buf_printf(summary->out, "<br>and %zu more",
			   group->remarks.count - PROBLEM_REMARKS_SHOWN);
	markdown_add_names(summary->out, "<br>In ", problem_group_subjects(group),
			   PROBLEM_SUBJECTS_NAMED, SUMMARY_NAME_COLUMNS);
}

void summary_add_missing_evidence(struct summary *summary)
{
	const struct problem_groups *errors = &summary->findings->error_groups;

	if (!errors->count)
		return;
	summary_add_heading(summary, "Missing evidence", errors->count);
	summary_add_list(summary, &(struct summary_rows){ "problem", errors->count,
							  SUMMARY_OPEN_ROWS, add_group, errors });
}

static void add_gate(struct summary *summary, const void *items, size_t index)
{
	const struct gate_record *gate = ((const struct gate_record *const *)items)[index];

	add_labelled(summary, text_or(gate->name, "gate"), gate->message);
}

void summary_add_gates(struct summary *summary)
{
	size_t count = summary->findings->gates.count;

	if (!count)
		return;
	summary_add_heading(summary, "Gates that tripped", count);
	summary_add_list(summary,
			 &(struct summary_rows){ "gate", count, SUMMARY_OPEN_ROWS, add_gate,
						 summary->findings->gates.items });
}

static void add_caveat(struct summary *summary, const void *items, size_t index)
{
	buf_puts(summary->out, "⚠️ ");
	add_group(summary, items, index);
}

void summary_add_caveats(struct summary *summary, enum figure figure)
{
	const struct problem_groups *warnings = &summary->findings->warning_groups[figure];

	summary_add_list(summary, &(struct summary_rows){ "warning", warnings->count, OPEN_CAVEATS,
							  add_caveat, warnings });
}

void summary_add_warnings(struct summary *summary)
{
	const struct problem_groups *warnings = &summary->findings->warning_groups[FIGURE_NONE];

	if (!warnings->count)
		return;
	summary_open_counted_fold(summary, warnings->count, "warning", "");
	summary_add_list(summary,
			 &(struct summary_rows){ "warning", warnings->count, SUMMARY_NEVER_FOLDED,
						 add_group, warnings });
	summary_close_fold(summary);
}
