/* Puts new files in the place of a folder's old ones, at one stroke where the system can. */
#ifndef COVERAGE_EXPORT_FOLDER_H
#define COVERAGE_EXPORT_FOLDER_H

#include <stdbool.h>

/*
 * Makes an empty folder that can change places with folder, which exists, and gives its path to
 * free. NULL unless folder is ours, holds only files that is_replaced() accepts, and can be moved.
 */
char *cov_folder_make_twin(const char *folder,
			   bool (*is_replaced)(const char *path, const void *context),
			   const void *context);

/* Has the two change places. False, with nothing changed, where the file system cannot. */
bool cov_folder_exchange(const char *folder, const char *twin);

#endif
