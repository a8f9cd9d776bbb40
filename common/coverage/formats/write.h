/* The formats that are written. */
#ifndef COVERAGE_FORMATS_WRITE_H
#define COVERAGE_FORMATS_WRITE_H

#include "base/outfile.h"
#include "coverage/set.h"
#include "parse/xml_write.h"

/* How each starts. An earlier export is known by this from a user's file of the same name. */
#define COV_JSON_OPENING "{\"meta\":{\"generator\":\"testpipe\""
#define COV_LCOV_OPENING "TN:testpipe\n"
#define COV_COBERTURA_OPENING XML_DECLARATION "<!-- Written by testpipe. -->\n"
#define COV_META_OPENING "meta_version="

static inline bool cov_is_export(const char *head)
{
	return text_starts_with(head, COV_JSON_OPENING) ||
	       text_starts_with(head, COV_LCOV_OPENING) ||
	       text_starts_with(head, COV_COBERTURA_OPENING);
}

void cov_write_json(const struct cov_result *result, struct outfile *out);

/* These two leave out the files whose executable lines are unknown, which would seem covered. */
void cov_write_lcov(const struct cov_result *result, struct outfile *out);
void cov_write_cobertura(const struct cov_result *result, struct outfile *out);

#endif
