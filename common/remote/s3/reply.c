#include "remote/s3/reply.h"

#include "base/text.h"
#include "parse/xml.h"
#include "remote/url.h"

struct parser {
	struct s3_reply *reply;
	struct buf text; /* Since the last start tag. */
	struct s3_object object;
	bool keys_encoded;
};

static int open_element(const struct xml_element *element, void *context, struct error *err)
{
	struct parser *parser = context;

	(void)err;
	if (element->depth == 0)
		parser->reply->is_listing = text_equals(element->name, "ListBucketResult");
	if (element->depth == 1)
		parser->object = (struct s3_object){ 0 };
	buf_clear(&parser->text);
	return 0;
}

static void add_text(const char *data, size_t len, void *context)
{
	struct parser *parser = context;

	buf_add(&parser->text, data, len);
}

static const char *keep_text(struct parser *parser)
{
	return arena_strdup(&parser->reply->memory, buf_text_or_null(&parser->text));
}

static void close_object_field(struct parser *parser, const char *name)
{
	struct s3_object *object = &parser->object;
	const char *text = buf_text(&parser->text);

	if (text_equals(name, "Key")) {
		object->key = keep_text(parser);
	} else if (text_equals(name, "Size")) {
		object->bytes.known =
			number_parse_int(text, &object->bytes.value) && object->bytes.value >= 0;
	} else if (text_equals(name, "ETag")) {
		text += *text == '"';
		object->etag = arena_strndup(&parser->reply->memory, text, strcspn(text, "\""));
	}
}

static void close_field(struct parser *parser, const char *name)
{
	struct s3_reply *reply = parser->reply;

	if (text_equals(name, "NextContinuationToken"))
		reply->next_token = keep_text(parser);
	text_trim(&parser->text);
	if (text_equals(name, "Contents") && parser->object.key)
		*VECTOR_PUSH(reply->objects) = parser->object;
	else if (text_equals(name, "IsTruncated"))
		reply->truncated = text_equals_nocase(parser->text.data, "true");
	else if (text_equals(name, "EncodingType"))
		parser->keys_encoded = text_equals(parser->text.data, "url");
	else if (text_equals(name, "Code"))
		reply->code = keep_text(parser);
	else if (text_equals(name, "Message"))
		reply->message = keep_text(parser);
}

static void close_element(const char *name, size_t depth, void *context)
{
	if (depth == 1)
		close_field(context, name);
	else if (depth == 2)
		close_object_field(context, name);
}

/* Only at the end, as EncodingType may follow the keys. */
static void decode_keys(struct parser *parser)
{
	for (size_t i = 0; i < parser->reply->objects.count; i++) {
		struct s3_object *object = &parser->reply->objects.items[i];

		buf_clear(&parser->text);
		url_add_decoded(&parser->text, object->key, strlen(object->key), true);
		object->key = keep_text(parser);
	}
}

int s3_reply_parse(struct s3_reply *reply, const char *xml, size_t len, struct error *err)
{
	static const struct xml_handlers handlers = { open_element, close_element, add_text, NULL };
	struct source *source = source_from_memory(xml, len);
	struct parser parser = { .reply = reply };
	int rc;

	s3_reply_release(reply);
	rc = xml_read(source, &handlers, &parser, err);
	if (parser.keys_encoded)
		decode_keys(&parser);
	buf_release(&parser.text);
	source_free(source);
	return rc;
}

void s3_reply_release(struct s3_reply *reply)
{
	free(reply->objects.items);
	arena_release(&reply->memory);
	*reply = (struct s3_reply){ 0 };
}
