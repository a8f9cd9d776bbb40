#include "verdict/symptoms.h"

#include "verdict/signature.h"

void symptoms_release(struct symptoms *symptoms)
{
	free(symptoms->list.items);
	table_release(&symptoms->places);
	table_release(&symptoms->texts);
}

void symptoms_add(struct symptoms *symptoms, size_t test, const struct batch *batch,
		  const struct case_record *execution, int64_t micros)
{
	struct signature_parts parts = signature_parts(execution->message, execution->details,
						       execution->details_are_output);
	uint64_t key[] = { test, batch->number, execution->status,
			   signature_hash(parts.line, parts.frame, execution->name) };
	struct symptom *symptom;
	bool added;
	size_t place = table_add(&symptoms->places, key, sizeof(key), &added);
	int order = -1;

	if (added)
		*VECTOR_PUSH(symptoms->list) =
			(struct batch_symptom){ batch,
						{ .test = test, .status = execution->status } };
	symptom = &symptoms->list.items[place].symptom;
	symptom->tries++;
	symptom->micros = number_sum(symptom->micros, micros);
	/* The least wording is kept, so that the order of the input does not matter. */
	if (!added && !(order = strcmp(parts.line, symptom->line)))
		order = strcmp(parts.frame, symptom->frame);
	if (order < 0) {
		symptom->line = table_intern(&symptoms->texts, parts.line);
		symptom->frame = table_intern(&symptoms->texts, parts.frame);
	}
}
