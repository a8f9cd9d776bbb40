/* What the readers of XML formats share. */
#ifndef REPORT_READER_XML_H
#define REPORT_READER_XML_H

#include "parse/xml.h"
#include "report/reader.h"

#define XML_READER_MAX_VALUE_BYTES ((size_t)16 * 1024 * 1024)

/* The handlers' context is the xml_reader, which may start a larger struct. */
struct xml_dialect {
	const char *roots[4]; /* Ends in a NULL. */
	void (*open)(const struct xml_element *element, void *context);
	void (*close)(const char *name, void *context);
};

/* Start with base.report set and the rest zeroed. */
struct xml_reader {
	struct reader base;
	const struct xml_dialect *dialect;
	struct buf value;
	bool in_value;
};

/* Reads every document, and checks the claims of each. The caller calls reader_finish(). */
int xml_reader_read(struct xml_reader *reader, const struct xml_dialect *dialect,
		    struct source *source, struct error *err);

/* Text goes nowhere until one of these is called, and again after the next end tag. */
void xml_reader_capture_into(struct xml_reader *reader, enum case_builder_text which);
void xml_reader_capture_value(struct xml_reader *reader);

/* The trimmed text that the second collected; a longer one loses its end. */
const char *xml_reader_value(struct xml_reader *reader);

#endif
