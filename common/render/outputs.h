/* A step's outputs. */
#ifndef RENDER_OUTPUTS_H
#define RENDER_OUTPUTS_H

#include "render/findings.h"

/* Appends the result, the counts and the coverage to path, all or none. */
int outputs_append(const struct findings *findings, const char *path, struct error *err);

#endif
