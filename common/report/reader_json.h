/* What the readers of JSON formats share. Both ways of reading pass over log lines. */
#ifndef REPORT_READER_JSON_H
#define REPORT_READER_JSON_H

#include "parse/json_pull.h"
#include "report/reader.h"

struct json_lines {
	void (*event)(const json_t *event, void *context);
	void (*other)(const char *line, void *context); /* May be NULL. */
};

/* Reads one object a line. A damaged one fails the reading, but only after the rest are read. */
int json_read_lines(struct source *source, const struct json_lines *handlers, void *context,
		    struct error *err);

/* Hands each member of each document to member, and calls end after each, whole or not. */
int json_read_documents(struct json_pull *in, json_pull_fn *member,
			void (*end)(bool whole, void *context));

/* The same, where a document that starts with opening may follow other text on its line. */
int json_read_printed(struct json_pull *in, const char *opening, json_pull_fn *member,
		      void (*end)(bool whole, void *context));

/* Takes a list, and hands each of its items to take. One that is no object is damage. */
typedef void json_object_taker(const json_t *object, void *context);
int json_read_objects(struct json_pull *in, json_object_taker *take);

/* Does that for each of the lists that make up the source. */
int json_read_lists(struct json_pull *in, json_object_taker *take);

/* Takes a member into *object, which starts as NULL. The caller calls json_decref(). */
int json_keep_member(struct json_pull *in, const char *key, json_t **object);

/* A member that is a number of any kind, or a string that spells one. The second gives 0 for none.
 */
struct maybe_real json_get_real(const json_t *object, const char *key);
int64_t json_get_whole(const json_t *object, const char *key);

/* Adds a member that is a string, or a list of them, to one of a builder's texts. */
void json_add_lines(struct case_builder *builder, enum case_builder_text which,
		    const json_t *object, const char *key);

/* Adds a list's strings to one of a builder's lists; with a key, that member of its objects. */
void json_add_items(struct case_builder *builder, enum case_builder_list which, const json_t *items,
		    const char *key);

#endif
