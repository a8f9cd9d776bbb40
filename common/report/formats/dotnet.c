#include "report/formats/dotnet.h"

const char *dotnet_file_name(const char *path)
{
	for (const char *slash; path && (slash = strpbrk(path, "/\\"));)
		path = slash + 1;
	return path;
}

/* The length of the class in "Space.Class(1).Method(1.5)"; 0 for a title or a bare name. */
static size_t class_len(const char *name)
{
	size_t len = 0, depth = 0;
	bool quoted = false;

	for (const char *at = name; *at; at++) {
		quoted ^= *at == '"';
		if (quoted)
			continue;
		depth += *at == '(' || *at == '<';
		depth -= depth && (*at == ')' || *at == '>');
		if (!depth && *at == ' ')
			return at[1] == '(' ? len : 0;
		if (!depth && *at == '.' && at[1])
			len = (size_t)(at - name);
	}
	return len;
}

void dotnet_set_names(struct case_builder *builder, const char *classname, const char *name)
{
	const char *rest;

	if (!text_or(classname, NULL) && name)
		classname = arena_strndup(&builder->memory, name, class_len(name));
	rest = text_or(classname, NULL) ? text_after(text_after(name, classname), ".") : NULL;
	builder->execution.record.classname = case_builder_keep(builder, classname);
	builder->execution.record.name = case_builder_keep(builder, text_or(rest, name));
}

void dotnet_add_trait(struct case_builder *builder, const char *name, const char *value)
{
	if (text_equals_nocase(name, "Category") || text_equals_nocase(name, "TestCategory"))
		case_builder_add_item(builder, BUILDER_LABELS, value);
	else
		case_builder_add_property(builder, name, value);
}
