/* What a machine has, and whether that meets a need. */
#ifndef PROBE_CAPABILITY_H
#define PROBE_CAPABILITY_H

#include "base/table.h"
#include "parse/source.h"
#include "stream/records_runner.h"

/* Names a file of probe-runner's records, for run-tests and the pytest plugin. */
#define CAPABILITIES_VARIABLE "TESTPIPE_CAPABILITIES"
#define CAPABILITY_MAX_NAME_BYTES 64

struct capabilities {
	struct table by_name;
	struct arena memory;
};

#define CAPABILITIES_INIT                                               \
	{                                                               \
		.by_name = TABLE_INIT(const struct capability_record *) \
	}

void capabilities_release(struct capabilities *set);

/* Copies the record, which replaces one of the same name. */
void capabilities_put(struct capabilities *set, const struct capability_record *record);

/* NULL if nothing of that name was probed. */
const struct capability_record *capabilities_find(const struct capabilities *set, const char *name);

/* In the order in which they were first put; index is below by_name.count. */
const struct capability_record *capabilities_at(const struct capabilities *set, size_t index);

/* Takes the capability records of a stream, which must hold one. Errors give the cause alone. */
int capabilities_read(struct capabilities *set, struct source *source, struct error *err);

/* The length of the name that text starts with: letters, digits and "_.+-". 0 if it is too long. */
size_t capability_name_len(const char *text);

struct need {
	const char *text;
	char name[CAPABILITY_MAX_NAME_BYTES + 1];
	int64_t least;
};

/* Reads "gpu", "gpu>=2" or "memory>=16G". need borrows text. */
bool need_parse(const char *text, struct need *need);

/* If it is not, adds the reason to why, unless that is NULL. */
bool need_is_met(const struct need *need, const struct capabilities *set, struct buf *why);

#endif
