#include "parse/xml.h"

#include <libxml/parser.h>
#include <libxml/parserInternals.h>
#include <pthread.h>

#include "base/os.h"
#include "base/text.h"
#include "parse/xml_prolog.h"
#include "parse/xml_repair.h"

/* libxml2 gives each attribute as its name, prefix, URI, and the two ends of its value. */
enum { SAX_NAME, SAX_VALUE = 3, SAX_VALUE_END, SAX_STRIDE };

/* libxml2's table of names stops growing, and would then take quadratic time. */
#define MAX_DISTINCT_NAMES 65536

#if LIBXML_VERSION >= 21200
#define LIBXML_ERROR const xmlError
#else
#define LIBXML_ERROR xmlError
#endif

/* What follows the last "<" that libxml2 was given. */
struct open_tag {
	bool open;
	char quote;    /* That of the value that is under way, if any. */
	size_t values; /* Since the last event. */
};

struct reading {
	struct source *source;
	const struct xml_handlers *handlers;
	void *context;
	struct error *err;
	bool failed;
	long long lines_before; /* Those before the document being parsed. */

	xmlParserCtxt *parser;
	struct xml_repair repair;
	struct buf mended;
	size_t mended_given;
	bool at_end, root_closed;
	size_t depth;
	size_t bytes_since_event;
	struct open_tag tag;
	unsigned namespaces[XML_MAX_DEPTH + 1]; /* How many are in scope at each depth. */

	VECTOR(struct xml_attribute) attributes;
	struct buf values;
};

const char *xml_attr(const struct xml_element *element, const char *name)
{
	for (size_t i = 0; i < element->attribute_count; i++)
		if (text_equals(element->attributes[i].name, name))
			return element->attributes[i].value;
	return NULL;
}

static long long current_line(const struct reading *in)
{
	return in->lines_before + (in->parser && in->parser->input ? in->parser->input->line : 1);
}

/* Only the first failure is kept. libxml2 is then given no more input. */
static void fail(struct reading *in, const char *cause)
{
	if (!in->failed)
		error_format(in->err, "line %lld: %s", current_line(in), cause);
	in->failed = true;
}

static void fail_cut(struct reading *in)
{
	if (!in->failed)
		error_format(in->err, "it is cut off at line %lld", current_line(in));
	in->failed = true;
}

static void on_error(void *context, LIBXML_ERROR *trouble)
{
	struct reading *in = context;
	const xmlParserInput *input = in->parser ? in->parser->input : NULL;
	struct buf cause = BUF_INIT;

	if (trouble->level != XML_ERR_FATAL || in->failed || in->root_closed)
		return;
	if (in->at_end && input && !memchr(input->cur, '>', (size_t)(input->end - input->cur))) {
		fail_cut(in);
		return;
	}
	buf_printf(&cause, "not well-formed XML: %.*s",
		   (int)strcspn(text_or(trouble->message, ""), "\n"),
		   text_or(trouble->message, ""));
	fail(in, cause.data);
	buf_release(&cause);
}

/*
 * libxml2 tells of a tag only after it has compared each attribute with every other, so those of a
 * tag that spans pieces are counted here. No tag holds a "<", so only a piece's end is looked at.
 */
static void count_values(struct open_tag *tag, const char *piece, size_t len)
{
	const char *at = memrchr(piece, '<', len), *end = piece + len;

	if (at)
		*tag = (struct open_tag){ .open = true };
	for (at = at ? at : piece; tag->open && at < end; at++) {
		if (tag->quote) {
			at = memchr(at, tag->quote, (size_t)(end - at));
			if (!at)
				return;
			tag->quote = '\0';
		} else if (*at == '"' || *at == '\'') {
			tag->quote = *at;
			tag->values++;
		} else if (*at == '>') {
			tag->open = false;
		}
	}
}

static void note_event(struct reading *in)
{
	in->bytes_since_event = 0;
	in->tag.values = 0;
}

/* These are checked while libxml2 reads a tag, before the work that grows with their square. */
static void check_limits(struct reading *in)
{
	if (in->bytes_since_event > XML_MAX_TAG_BYTES)
		fail(in, "a tag is longer than 64 MiB");
	count_values(&in->tag, buf_text(&in->mended), in->mended.len);
	if (in->repair.place == XML_IN_CDATA)
		in->tag.values = 0;
	/* Quotes in one piece of text stay below this; on_open() holds to the exact limit. */
	if (in->tag.values > XML_MAX_ATTRIBUTES + XML_MAX_NAMESPACES)
		fail(in, "a tag has too many attributes");
	if (in->parser && xmlDictSize(in->parser->dict) > MAX_DISTINCT_NAMES)
		fail(in, "there are too many distinct names of elements and attributes");
}

static void mend_more(struct reading *in, size_t want)
{
	size_t len;
	const char *text = source_peek(in->source, want + XML_REPAIR_LOOKAHEAD, &len, in->err);

	buf_clear(&in->mended);
	in->mended_given = 0;
	in->failed |= !text;
	in->at_end = !len;
	if (text)
		source_skip(in->source,
			    xml_repair_add(&in->repair, &in->mended, text, MIN(len, want)));
	in->bytes_since_event += MIN(len, want);
}

static int feed(void *context, char *data, int size)
{
	struct reading *in = context;
	size_t len;

	while (!in->failed && !in->at_end && in->mended_given == in->mended.len) {
		mend_more(in, (size_t)size);
		check_limits(in);
	}
	if (in->failed || in->at_end)
		return 0;
	len = MIN((size_t)size, in->mended.len - in->mended_given);
	memcpy(data, in->mended.data + in->mended_given, len);
	in->mended_given += len;
	return (int)len;
}

static void copy_attributes(struct reading *in, const xmlChar **given, size_t count)
{
	size_t total = count;
	char *value;

	for (size_t i = 0; i < count; i++)
		total += (size_t)(given[i * SAX_STRIDE + SAX_VALUE_END] -
				  given[i * SAX_STRIDE + SAX_VALUE]);
	value = buf_reserve(&in->values, total);
	while (in->attributes.count < count)
		(void)VECTOR_PUSH(in->attributes);
	for (size_t i = 0; i < count; i++, given += SAX_STRIDE) {
		size_t len = (size_t)(given[SAX_VALUE_END] - given[SAX_VALUE]);

		in->attributes.items[i] =
			(struct xml_attribute){ (const char *)given[SAX_NAME], value };
		memcpy(value, given[SAX_VALUE], len);
		value[len] = '\0';
		value += len + 1;
	}
}

static void on_open(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
		    int namespace_count, const xmlChar **namespaces, int count, int defaulted,
		    const xmlChar **attributes)
{
	struct reading *in = context;
	struct xml_element element = { (const char *)name, in->depth++, NULL, (size_t)count,
				       &in->values };
	struct error refusal;

	(void)prefix, (void)uri, (void)namespaces, (void)defaulted;
	note_event(in);
	if (in->depth > XML_MAX_DEPTH)
		fail(in, "elements nest more than 1024 deep");
	if (count > XML_MAX_ATTRIBUTES)
		fail(in, "a tag has too many attributes");
	if (in->failed)
		return;
	/* Older versions of libxml2 search them all for each name. */
	in->namespaces[in->depth] = in->namespaces[element.depth] + (unsigned)namespace_count;
	if (in->namespaces[in->depth] > XML_MAX_NAMESPACES) {
		fail(in, "more than 4096 namespaces are in scope");
		return;
	}
	copy_attributes(in, attributes, element.attribute_count);
	element.attributes = in->attributes.items;
	if (in->handlers->open(&element, in->context, &refusal) < 0)
		fail(in, refusal.message);
}

/* libxml2 has read ahead; what it has not parsed may be the next document. */
static void end_document(struct reading *in)
{
	const xmlParserInput *input = in->parser->input;

	source_unread(in->source, buf_text(&in->mended) + in->mended_given,
		      in->mended.len - in->mended_given);
	source_unread(in->source, (const char *)input->cur, (size_t)(input->end - input->cur));
	in->lines_before += input->line - 1;
	in->root_closed = true;
	xmlStopParser(in->parser);
}

static void on_close(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
	struct reading *in = context;

	(void)prefix, (void)uri;
	note_event(in);
	if (in->failed)
		return;
	in->depth--;
	if (in->handlers->close)
		in->handlers->close((const char *)name, in->depth, in->context);
	if (!in->depth)
		end_document(in);
}

static void on_text(void *context, const xmlChar *text, int len)
{
	struct reading *in = context;

	note_event(in);
	if (!in->failed && in->handlers->text)
		in->handlers->text((const char *)text, (size_t)len, in->context);
}

static void on_comment(void *context, const xmlChar *text)
{
	struct reading *in = context;

	if (!in->failed && text)
		in->handlers->comment((const char *)text, in->context);
}

static void parse_document(struct reading *in)
{
	xmlSAXHandler sax = {
		.initialized = XML_SAX2_MAGIC,
		.startElementNs = on_open,
		.endElementNs = on_close,
		.characters = on_text,
		.ignorableWhitespace = on_text,
		.cdataBlock = on_text,
		.comment = in->handlers->comment ? on_comment : NULL,
		.serror = on_error,
	};

	in->repair = (struct xml_repair){ 0 };
	buf_clear(&in->mended);
	in->mended_given = 0;
	in->at_end = in->root_closed = false;
	in->parser = xmlCreateIOParserCtxt(&sax, in, feed, NULL, in, XML_CHAR_ENCODING_NONE);
	if (!in->parser)
		out_of_memory();
	/* NOENT is safe, as libxml2 never sees a DOCTYPE; without it "&amp;" arrives as "&#38;". */
	xmlCtxtUseOptions(in->parser, XML_PARSE_HUGE | XML_PARSE_NOENT | XML_PARSE_NONET);
	xmlParseDocument(in->parser);
	if (!in->root_closed)
		fail_cut(in);
	xmlFreeParserCtxt(in->parser);
	in->parser = NULL;
}

static void skip_counting_lines(struct reading *in, const char *text, const char *end)
{
	source_skip(in->source, (size_t)(end - text));
	for (; text < end; text++)
		in->lines_before += *text == '\n';
}

/* Moves to the next root and tells whether there is one. */
static bool find_document(struct reading *in)
{
	struct xml_prolog prolog;
	const char *text;
	size_t len = 0;

	for (size_t want = 1;; want = 2 * len) {
		text = source_peek(in->source, want, &len, in->err);
		in->failed |= !text;
		if (!text)
			return false;
		prolog = xml_prolog_scan(text, len < want);
		if (prolog.root || len < want || len > XML_MAX_TAG_BYTES)
			break;
	}
	skip_counting_lines(in, text, prolog.root ? prolog.root : text + len);
	if (prolog.declares_entities)
		fail(in, "entity declarations are refused");
	else if (!prolog.root && len > XML_MAX_TAG_BYTES)
		fail(in, "no element starts within 64 MiB");
	else if (!prolog.root && prolog.begun)
		fail_cut(in);
	/* The source may have a failure to tell of, now that all before it is taken. */
	else if (!prolog.root && !source_peek(in->source, 1, &len, in->err))
		in->failed = true;
	return prolog.root && !in->failed;
}

int xml_read(struct source *source, const struct xml_handlers *handlers, void *context,
	     struct error *err)
{
	static pthread_once_t initialized = PTHREAD_ONCE_INIT;
	struct reading in = {
		.source = source, .handlers = handlers, .context = context, .err = err
	};

	pthread_once(&initialized, xmlInitParser);
	while (!in.failed && find_document(&in))
		parse_document(&in);
	free(in.attributes.items);
	buf_release(&in.mended);
	buf_release(&in.values);
	if (!in.failed && !in.root_closed)
		return error_set(err, "it holds no XML element");
	return in.failed ? -1 : 0;
}
