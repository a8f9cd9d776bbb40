/* A step's outputs. */
#ifndef RENDER_OUTPUTS_H
#define RENDER_OUTPUTS_H

#include "render/digest.h"

/* Appends the result, the counts and the coverage to path, all or none. */
int outputs_append(const struct digest *digest, const char *path, struct error *err);

#endif
