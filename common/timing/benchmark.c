#include "timing/benchmark.h"

#include "stream/encode.h"

/* Leaves the entry open for its value. */
static void open_entry(struct buf *out, const struct flavor *flavor, const char *measure,
		       const char *unit)
{
	struct buf name = BUF_INIT;

	buf_puts(&name, "Total ");
	for (const char *at = flavor->name; *at; at++)
		buf_putc(&name, (char)(*at >= 'a' && *at <= 'z' ? *at - 'a' + 'A' : *at));
	buf_printf(&name, " Tests %s", measure);
	buf_puts(out, "  {\"name\": ");
	json_add_string(out, name.data);
	buf_printf(out, ", \"unit\": \"%s\", \"value\": ", unit);
	buf_release(&name);
}

void benchmark_add(struct buf *out, const struct flavors *flavors, const struct slow_rules *rules)
{
	const struct flavor **list = flavors_sorted(flavors);
	size_t start = out->len;

	for (const struct flavor **each = list; *each; each++) {
		const struct flavor *flavor = *each;

		if (!flavor->unskipped || !flavor_is_complete(flavors, flavor) ||
		    slow_exempts_total(rules, flavor))
			continue;
		buf_puts(out, out->len == start ? "[\n" : ",\n");
		open_entry(out, flavor, "Duration", "sec");
		number_add_real(out, number_from_micros(flavor->micros));
		buf_puts(out, "},\n");
		open_entry(out, flavor, "Count", "count");
		number_add_int(out, flavor->cases);
		buf_putc(out, '}');
	}
	if (out->len > start)
		buf_puts(out, "\n]\n");
	free(list);
}
