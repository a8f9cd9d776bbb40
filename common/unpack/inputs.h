/*
 * Turns whatever a tool is given into plain files: operands, folders, archives, a bare file on
 * standard input, and the artifact and file records of a stream.
 */
#ifndef UNPACK_INPUTS_H
#define UNPACK_INPUTS_H

#include "stream/records_files.h"
#include "stream/stage.h"
#include "unpack/limits.h"

struct inputs_options {
	const char *dir;	       /* Where archives are unpacked; see env_make_work_dir(). */
	struct texts include, exclude; /* Choose among the files of folders and archives. */
	struct unpack_limits limits;   /* Zeros stand for the defaults. */
	int64_t jobs;		       /* Archives unpacked at once; 0 and 1 use no threads. */
	const char *skip; /* A file or folder that walks leave out: the tool's output. */
	/*
	 * For a tool that hands files on. Unpack artifact records, and archives that lie in
	 * folders. Without it the first are passed on and the second handed over as files; an
	 * archive that is an operand is always unpacked.
	 */
	bool unpack_all;
};

struct inputs_sink {
	/*
	 * Receives each file, newest attempt first, with superseded and attempt set; never two at
	 * once. The record is valid until the call returns. STAGE_PASS passes on a file record of
	 * the stream, and forgets any other file.
	 */
	enum stage_use (*take)(const struct file_record *file, void *context);
	/* As in struct stage_reader, for other records than file and artifact. Both may be NULL. */
	const struct stage_handler *handlers;
	void (*settle)(void *context);
	void *context;
};

/*
 * Reads the operands ("-" is standard input; one that names no file may be a glob). Whatever cannot
 * be read or unpacked becomes a problem, and the rest still arrives. Unpacked files stay on disk.
 */
void inputs_read(struct stage *stage, struct texts operands, const struct inputs_options *options,
		 const struct inputs_sink *sink);

#endif
