#include "render/coverage_badge.h"

#include "render/wording.h"

/* In pixels. Each text is stretched to its room, so the viewer's font does not matter. */
#define LETTER_WIDTH 7
#define PADDING 6
#define HEIGHT 20

static const char *colour_of(double percent)
{
	return percent < COVERAGE_POOR_PERCENT	 ? "#cf222e"
	       : percent < COVERAGE_FAIR_PERCENT ? "#9a6700"
						 : "#1a7f37";
}

static size_t width_of(const char *text)
{
	return strlen(text) * LETTER_WIDTH + 2 * (size_t)PADDING;
}

static void add_half(struct buf *out, size_t x, const char *text, const char *colour)
{
	buf_printf(out,
		   "<rect x=\"%zu\" width=\"%zu\" height=\"%d\" fill=\"%s\"/>\n"
		   "<text x=\"%zu\" y=\"14\" textLength=\"%zu\" fill=\"#fff\">%s</text>\n",
		   x, width_of(text), HEIGHT, colour, x + PADDING, strlen(text) * LETTER_WIDTH,
		   text);
}

void coverage_badge_render(struct buf *out, struct maybe_real percent, bool complete)
{
	static const char label[] = "coverage";
	bool shown = percent.known && complete;
	struct buf figure = BUF_INIT;

	if (shown)
		wording_add_percent(&figure, percent.value);
	else
		buf_puts(&figure, percent.known ? "incomplete" : "unknown");
	buf_printf(out,
		   "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%d\" "
		   "role=\"img\" "
		   "font-family=\"Verdana,DejaVu Sans,sans-serif\" font-size=\"11\">\n"
		   "<title>%s: %s</title>\n",
		   width_of(label) + width_of(figure.data), HEIGHT, label, figure.data);
	add_half(out, 0, label, "#555");
	add_half(out, width_of(label), figure.data, shown ? colour_of(percent.value) : "#6e7781");
	buf_puts(out, "</svg>\n");
	buf_release(&figure);
}
