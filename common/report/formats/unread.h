/* The formats that are plainly test reports but have no reader, and how to get one that has. */
#ifndef REPORT_FORMATS_UNREAD_H
#define REPORT_FORMATS_UNREAD_H

#include "parse/file_head.h"

struct unread_format {
	const char *name;
	const char *remedy;
	/* Each of these that is set must hold. */
	const char *root;    /* Of XML. */
	const char *keys[3]; /* Of a JSON object. */
	const char *text;    /* Somewhere in the head. */
	const char *suffix;  /* Of the file's name. */
	/* Builds keep it in a folder apart from the reports that it repeats. */
	bool lies_apart;
};

/* The format of a file that starts so, or NULL. */
const struct unread_format *unread_format_detect(const struct file_head *head);

#endif
