/* The figures of the parts of a repository, and of the configurations of a run. */
#ifndef COVERAGE_ANSWERS_PARTS_H
#define COVERAGE_ANSWERS_PARTS_H

#include "coverage/answers/records.h"

/* Each of components is NAME=GLOB, and a name may come again. The rows are in memory. */
struct coverage_part_rows cov_parts_of_components(const struct cov_questions *questions,
						  struct texts components, struct arena *memory);

struct coverage_part_rows cov_parts_of_configs(const struct cov_questions *questions,
					       const struct cov_gathered *gathered,
					       struct arena *memory);

#endif
