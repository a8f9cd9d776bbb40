/* What the readers of XML formats share. */
#ifndef COVERAGE_FORMATS_READ_XML_H
#define COVERAGE_FORMATS_READ_XML_H

#include "coverage/format.h"
#include "parse/xml.h"

/* 0 if the attribute is absent or no number. */
static inline int64_t xml_count(const struct xml_element *element, const char *name)
{
	return cov_parse_count(xml_attr(element, name));
}

#endif
