/* Paging. */
#include <inttypes.h>

#include "base/table.h"
#include "remote/github.h"

/* Items shift between pages while a run uploads, so a short listing is read again. */
#define MAX_READINGS 3
/* A listing that goes on so far past its own total_count will not end. */
#define MAX_SURPLUS_ITEMS 100
/* Nor will one that has this many pages with nothing new on them. */
#define MAX_STALE_PAGES 10

struct pager {
	struct github *github;
	const struct github_listing *listing;
	struct github_reply *reply;
	struct table ids; /* With the last reading that showed each. */
	int64_t items;	  /* Distinct, over all readings. */
	int reading;	  /* From 1. */
	/* Of this reading: */
	struct table urls;
	int stale_pages;
	struct maybe_int total;
	bool satisfied;
};

/* Gives whether the item is new to this reading. */
static bool take_item(struct pager *pager, const json_t *item)
{
	int64_t id = json_get_int(item, "id");
	int last_reading = 0;

	if (id) {
		int *seen = table_value(&pager->ids, table_add(&pager->ids, &id, sizeof(id), NULL));

		last_reading = *seen;
		*seen = pager->reading;
	}
	if (!last_reading) {
		pager->items++;
		pager->listing->take(item, pager->listing->context);
	}
	return last_reading != pager->reading;
}

static int take_page(struct pager *pager, const json_t *page, struct error *err)
{
	const struct github_listing *listing = pager->listing;
	const json_t *items = listing->member ? json_object_get(page, listing->member) : page;
	const json_t *total = json_object_get(page, "total_count");
	const json_t *item;
	bool fresh = false;
	size_t i;

	if (!json_is_array(items))
		return error_set(err, "GitHub's reply holds no list; check GITHUB_API_URL");
	if (json_is_integer(total))
		pager->total = known_int(MAX(pager->total.value, json_integer_value(total)));
	json_array_foreach(items, i, item)
		fresh |= take_item(pager, item);
	pager->stale_pages += !fresh;
	pager->satisfied = listing->enough && listing->enough(listing->context);
	return 0;
}

static int check_for_end(struct pager *pager, const char *next, struct error *err)
{
	bool circles = !table_insert(&pager->urls, next) || pager->stale_pages >= MAX_STALE_PAGES;

	pager->reply->runaway =
		pager->urls.count >= GITHUB_MAX_PAGES || pager->items >= GITHUB_MAX_ITEMS ||
		(pager->total.known && pager->items - MAX_SURPLUS_ITEMS > pager->total.value);
	if (!circles && !pager->reply->runaway)
		return 0;
	pager->reply->kind = "endless-listing";
	return error_set(err,
			 "GitHub's pages do not end; stopped after %" PRId64
			 " items; try again, or check any proxy",
			 pager->items);
}

static int read_pages(struct pager *pager, struct github_call call, struct error *err)
{
	struct buf next = BUF_INIT;
	int rc;

	pager->reading++;
	table_release(&pager->urls);
	pager->stale_pages = 0;
	pager->total = (struct maybe_int){ 0 };
	call.next = &next;
	for (;;) {
		buf_clear(&next);
		rc = github_request(pager->github, &call, pager->reply, err);
		if (rc == 0)
			rc = take_page(pager, pager->reply->json, err);
		json_decref(pager->reply->json);
		pager->reply->json = NULL;
		if (rc < 0 || !next.len || pager->satisfied)
			break;
		rc = check_for_end(pager, next.data, err);
		if (rc < 0)
			break;
		call.url = table_key(&pager->urls, pager->urls.count - 1);
	}
	buf_release(&next);
	return rc;
}

static bool is_short(const struct pager *pager)
{
	return !pager->listing->enough && pager->items < pager->total.value;
}

int github_list(struct github *github, const struct github_call *call,
		const struct github_listing *listing, struct github_reply *reply, struct error *err)
{
	struct pager pager = {
		.github = github, .listing = listing, .reply = reply, .ids = TABLE_INIT(int)
	};
	int rc;

	do
		rc = read_pages(&pager, *call, err);
	while (rc == 0 && is_short(&pager) && pager.reading < MAX_READINGS);
	if (rc == 0 && is_short(&pager)) {
		reply->kind = "short-listing";
		rc = error_set(err,
			       "GitHub listed only %" PRId64 " of its total_count of %" PRId64
			       "; try again",
			       pager.items, pager.total.value);
	}
	table_release(&pager.ids);
	table_release(&pager.urls);
	return rc;
}
