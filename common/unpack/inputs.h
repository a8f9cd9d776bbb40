/*
 * Turns whatever a tool is given into files: operands, folders, archives, a bare file on
 * standard input, and the artifact and file records of a stream.
 */
#ifndef UNPACK_INPUTS_H
#define UNPACK_INPUTS_H

#include "stream/records_files.h"
#include "stream/stage.h"
#include "unpack/input.h"

struct inputs_options {
	const char *dir;	       /* Where archives are unpacked; see env_make_work_dir(). */
	struct texts include, exclude; /* Choose among the files of folders and archives. */
	struct unpack_limits limits;   /* Zeros stand for the defaults. */
	int64_t jobs;		       /* The tool's --jobs; 0 and 1 use no threads. */
	const char *skip; /* A file or folder that walks leave out: the tool's output. */
	/*
	 * What the tool reads; members then stay in their archives where they can. NULL is for a
	 * tool that hands files on, which gets them all on disk.
	 */
	const struct file_reader *reader;
	bool mixed; /* As in struct file_reader, for operands. The files of a stream always are. */
	bool after_merge; /* merge-junit had the same operands, and passed on their records. */
};

struct inputs_sink {
	/*
	 * Receives each file, newest attempt first, with superseded and attempt set; never two at
	 * once. The input is valid until the call returns. STAGE_PASS passes on a file record of
	 * the stream, and forgets any other file.
	 */
	enum stage_use (*take)(struct input *input, void *context);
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
