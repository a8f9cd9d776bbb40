/* The habits that NUnit, xUnit.net and TRX have in common. */
#ifndef REPORT_FORMATS_DOTNET_H
#define REPORT_FORMATS_DOTNET_H

#include "report/case_builder.h"

/* What follows the last slash or backslash of path, which may be NULL. */
const char *dotnet_file_name(const char *path);

/* Sets the names, less the class in front of name. Without classname, name is split. */
void dotnet_set_names(struct case_builder *builder, const char *classname, const char *name);

/* Adds a label for a category, and a property for any other trait. */
void dotnet_add_trait(struct case_builder *builder, const char *name, const char *value);

#endif
