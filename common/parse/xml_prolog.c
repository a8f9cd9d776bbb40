#include "parse/xml_prolog.h"

#include "base/text.h"
#include "base/utf8.h"
#include "parse/xml.h"

/* A line that looks like a root is taken for a log's if a declaration follows this closely. */
#define MAX_TAGGED_LOG_BYTES ((size_t)16 * 1024)

static bool starts_name(char c)
{
	return ascii_is_alpha(c) || c == '_' || (unsigned char)c >= 0x80;
}

static const char *skip_name(const char *at)
{
	while (starts_name(*at) || ascii_is_digit(*at) || *at == '-' || *at == '.' || *at == ':')
		at++;
	return at;
}

enum likeness { UNLIKE, LIKE, TOO_SHORT };

/* Tells a root from a log line such as "<frozen importlib>:1: warning" or "<string>:1: ...". */
static enum likeness like_root(const char *name_end)
{
	const char *at = text_skip_space(name_end);

	if (*at == '>') {
		at = text_skip_space(at + 1);
		return *at == ':' ? UNLIKE : LIKE;
	}
	if (*at == '/')
		return at[1] == '>' || !at[1] ? LIKE : UNLIKE;
	if (at > name_end)
		at = text_skip_space(skip_name(at));
	if (!*at)
		return TOO_SHORT;
	return *at == '=' && at > name_end ? LIKE : UNLIKE;
}

/* What follows closer, or NULL. */
static const char *past(const char *at, const char *closer)
{
	at = strstr(at, closer);
	return at ? at + strlen(closer) : NULL;
}

static const char *skip_doctype(const char *at, struct xml_prolog *prolog)
{
	bool in_subset = false;

	while (at && (at = strpbrk(at, "\"'[]<>"))) {
		char quote[] = { *at, '\0' };

		if (*at == '>' && !in_subset)
			return at + 1;
		if (*at == '[' || *at == ']')
			in_subset = *at == '[';
		prolog->declares_entities |= text_starts_with(at, "<!ENTITY");
		if (text_starts_with(at, "<!--"))
			at = past(at, "-->");
		else
			at = *at == '"' || *at == '\'' ? past(at + 1, quote) : at + 1;
	}
	return NULL;
}

/* Passes a log line, though not a declaration that a missing newline has put at its end. */
static const char *skip_noise(const char *at)
{
	for (at++; *(at += strcspn(at, "\r\n<")) == '<'; at++)
		if (text_starts_with(at, "<?xml version=\"") ||
		    text_starts_with(at, "<?xml version='"))
			break;
	return at;
}

/* No report has text straight after its root's tag, as in "<INFO> starting". "<br />" is PHP's. */
static bool opens_prose(const char *tag)
{
	const char *at = tag + 1;

	while (at && *(at += strcspn(at, "\"'<>")) && (*at == '"' || *at == '\''))
		at = past(at + 1, *at == '"' ? "\"" : "'");
	if (!at || *at != '>')
		return false;
	return text_starts_with(tag, "<br />") ||
	       (at[-1] != '/' && !strchr("<", *text_skip_space(at + 1)));
}

/* declaration keeps what an earlier call has found. */
static bool is_tagged_log(const char *tag, const char **declaration)
{
	static const char opening[] = "<?xml version=";

	if (!opens_prose(tag))
		return false;
	if (!*declaration || *declaration < tag)
		*declaration =
			memmem(tag, strnlen(tag, MAX_TAGGED_LOG_BYTES), opening, strlen(opening));
	return *declaration != NULL;
}

struct xml_prolog xml_prolog_scan(const char *text, bool whole)
{
	struct xml_prolog prolog = { 0 };
	const char *declaration = NULL;

	if (!strchr(text, '<'))
		return prolog;
	for (const char *at = text; at && *(at = text_skip_space(at));) {
		bool is_tag = *at == '<' && (starts_name(at[1]) || !at[1]);
		const char *name_end = is_tag ? skip_name(at + 1) : NULL;
		enum likeness likeness = is_tag ? like_root(name_end) : UNLIKE;

		if (likeness != UNLIKE && (prolog.begun || !is_tagged_log(at, &declaration))) {
			prolog.begun = true;
			if (likeness == LIKE || (whole && *name_end)) {
				prolog.root = at;
				prolog.name_len = (size_t)(name_end - at - 1);
			}
			break;
		}
		if (text_starts_with(at, UTF8_BOM)) {
			at += strlen(UTF8_BOM);
		} else if (text_starts_with(at, "<!--")) {
			at = past(at, "-->");
			prolog.begun |= !at;
		} else if (text_starts_with(at, "<?")) {
			prolog.begun |= text_starts_with(at, "<?xml ");
			at = past(at, "?>");
			prolog.begun |= !at;
		} else if (text_starts_with(at, "<!DOCTYPE")) {
			prolog.begun = true;
			at = skip_doctype(at + 1, &prolog);
		} else {
			at = skip_noise(at);
		}
	}
	return prolog;
}

const char *xml_sniff(const char *head, size_t len, char name[XML_ROOT_BYTES])
{
	struct xml_prolog prolog = xml_prolog_scan(head, len < SOURCE_HEAD_BYTES / 2);
	const char *start, *end, *colon;

	name[0] = '\0';
	if (!prolog.root)
		return NULL;
	start = prolog.root + 1;
	end = start + prolog.name_len;
	colon = memchr(start, ':', prolog.name_len);
	if (colon)
		start = colon + 1;
	snprintf(name, XML_ROOT_BYTES, "%.*s", (int)MIN(end - start, XML_ROOT_BYTES - 1), start);
	return prolog.root;
}

bool xml_is_meant(const char *head, const char *path)
{
	static const char *const extensions[] = { ".xml",     ".xml.gz", ".xml.xz", ".xml.zst",
						  ".xml.bz2", ".trx",	 ".trx.gz", ".junit" };

	for (size_t i = 0; i < ARRAY_LEN(extensions); i++)
		if (text_ends_with_nocase(path, extensions[i]))
			return true;
	return *text_skip_space(head) == '<';
}
