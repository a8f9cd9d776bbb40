/* Notices a report that failed or was damaged in one attempt of an artifact and is absent from the
 * newest. */
#ifndef REPORT_LOST_REPORTS_H
#define REPORT_LOST_REPORTS_H

#include "base/table.h"
#include "stream/records_reports.h"
#include "stream/stage.h"

enum report_fate { REPORT_SOUND, REPORT_FAILED, REPORT_DAMAGED };

/* All zeros is empty. */
struct lost_reports {
	VECTOR(struct bad_report) superseded_bad;
	VECTOR(uint64_t) newest_names; /* Hashed, as there is one for each report. */
	struct table attempts;
	struct buf key;
	struct arena memory;
};

void lost_reports_release(struct lost_reports *lost);

/* Notes a file that is a report, or should have been. name is what messages call it. */
void lost_reports_note(struct lost_reports *lost, const struct report_record *report,
		       const char *name, enum report_fate fate);

void lost_reports_raise(struct lost_reports *lost, struct stage *stage);

#endif
