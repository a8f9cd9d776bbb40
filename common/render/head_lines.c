#include "render/head_lines.h"

void head_lines_release(struct head_lines *head)
{
	table_release(&head->left_out);
	cov_diff_release(&head->diff);
}

enum head_answer head_lines_move(const struct head_lines *head, const char **path,
				 struct line_range *lines)
{
	const struct cov_past *past = *path ? table_get(&head->diff.pasts, *path) : NULL;
	bool has_first, has_last;

	if (!head->tested || !*path)
		return HEAD_HAS_IT;
	if (!past)
		return head->whole && !table_has(&head->left_out, *path) ? HEAD_HAS_IT
									 : HEAD_UNKNOWN;
	*path = past->is_new ? NULL : text_or(past->old_path, *path);
	if (past->is_new || lines->first <= 0) {
		*lines = (struct line_range){ 0 };
		return past->is_new ? HEAD_LACKS_IT : HEAD_HAS_IT;
	}
	lines->last = MAX(lines->first, lines->last);
	has_first = cov_past_line(past, &lines->first);
	has_last = cov_past_line(past, &lines->last);
	if (!lines->first)
		lines->first = lines->last;
	return has_first && has_last ? HEAD_HAS_IT : HEAD_LACKS_IT;
}

static void link_to_tested(const struct head_lines *head, struct buf *url, const struct origin *run,
			   const char *path, struct line_range lines)
{
	struct origin tested = *run;

	tested.sha = text_or(head->tested, run->sha);
	link_to_lines(url, &tested, path, lines);
}

void head_lines_link(const struct head_lines *head, struct buf *url, const struct origin *run,
		     const char *path, struct line_range lines)
{
	const char *head_path = path;
	struct line_range moved = lines;

	if (head_lines_move(head, &head_path, &moved) == HEAD_HAS_IT)
		link_to_lines(url, run, head_path, moved);
	else
		link_to_tested(head, url, run, path, lines);
}

void head_lines_link_prefix(const struct head_lines *head, struct buf *url,
			    const struct origin *run)
{
	if (head->whole && !head->diff.pasts.count && !head->left_out.count)
		link_to_lines(url, run, "", (struct line_range){ 0 });
	else
		link_to_tested(head, url, run, "", (struct line_range){ 0 });
}
