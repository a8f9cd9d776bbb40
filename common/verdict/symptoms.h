/* How each bad execution went wrong, in the few words that a history keeps. */
#ifndef VERDICT_SYMPTOMS_H
#define VERDICT_SYMPTOMS_H

#include "base/table.h"
#include "verdict/executions.h"

/* Bad executions of one test that went wrong alike. */
struct symptom {
	size_t test;
	enum case_status status;  /* 0 where a history of version 1 did not keep it. */
	const char *line, *frame; /* As signature_parts() gives them, or "". */
	int64_t tries, micros;
};

struct batch_symptom {
	const struct batch *batch;
	struct symptom symptom;
};

/* All zeros is empty. Others may read the list. */
struct symptoms {
	VECTOR(struct batch_symptom) list;
	struct table places; /* In the list, keyed by test, batch, status and signature. */
	struct table texts;
};

void symptoms_release(struct symptoms *symptoms);
void symptoms_add(struct symptoms *symptoms, size_t test, const struct batch *batch,
		  const struct case_record *execution, int64_t micros);

#endif
