/* Reads what the probed programs print. Each call fills a zeroed finding from a good exit. */
#ifndef PROBE_PROBE_OUTPUT_H
#define PROBE_PROBE_OUTPUT_H

#include "probe/machine.h"

/* nvidia-smi --query-gpu=name,compute_cap --format=csv,noheader, or nvidia-smi -L */
void probe_output_nvidia(const char *output, struct finding *finding);

/* rocminfo */
void probe_output_amd(const char *output, struct finding *finding);

/* mpirun --version */
void probe_output_mpi(const char *output, struct finding *finding);

/* ucx_info -v, python3 --version */
void probe_output_version(const char *output, struct finding *finding);

/* Any other command, whose first line is the value. */
void probe_output_first_line(const char *output, struct finding *finding);

/* Adds the first line of output that is not blank, cut to a length that suits a table. */
void probe_output_add_first_line(struct buf *out, const char *output);

#endif
