/* The start of a file, and the questions by which formats tell whether it is theirs. */
#ifndef PARSE_FILE_HEAD_H
#define PARSE_FILE_HEAD_H

#include "parse/xml.h"

struct file_head {
	const char *text; /* As source_head() gives it. */
	size_t len;
	const char *name;
	bool named;		   /* It was meant to be read. */
	char root[XML_ROOT_BYTES]; /* "" unless it is XML. */
	const char *root_at;
};

/* Has the start tag at tag that attribute, or does the head end before that is known? */
bool file_head_tag_may_have(const char *tag, const char *attribute);

/* The "<" of the root's first child, or NULL if the head does not show all of its name. */
const char *file_head_first_child(const struct file_head *head);

/* The start of the line after the one that holds at, or NULL. */
const char *file_head_next_line(const char *at);

/* Does text start an object with a quoted key, as JSON does and a logged JavaScript value not? */
bool file_head_opens_object(const char *text);

/*
 * The "{" of the next JSON object that starts a line; after is NULL or the last result. It looks
 * past other text only where the file's name suggests a log, since manuals quote reports too.
 */
const char *file_head_next_object(const struct file_head *head, const char *after);

/* Where opening first stands in a file whose name suggests a log, even within a line; or NULL. */
const char *file_head_find_in_log(const struct file_head *head, const char *opening);

/* As file_head_next_object(), the "[" of the first list of objects. */
const char *file_head_first_list(const struct file_head *head);
bool file_head_opens_list(const char *text);

/* Is one of the words, which end in a NULL, the string at text? */
bool file_head_string_is(const char *text, const char *const *words);

/* The value of the first JSON member of that name before end, or NULL. */
const char *file_head_member(const char *text, const char *end, const char *key);

/* Is the file a JSON object with that key somewhere in its head? */
bool file_head_has_key(const struct file_head *head, const char *key);

#endif
