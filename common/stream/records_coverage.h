/* The records of coverage-export. */
#ifndef STREAM_RECORDS_COVERAGE_H
#define STREAM_RECORDS_COVERAGE_H

#include "stream/record.h"

/* clang-format off */
#define FUNCTION_FIELDS(F, T) \
	F(T, TEXT, name, "The function's name.") \
	F(T, INT, line, "Its first line.") \
	F(T, BOOL, ran, "Some test ran it.")
ROW_DECLARE(function, FUNCTION_FIELDS);

#define SOURCE_LINE_FIELDS(F, T) \
	F(T, INT, line, "Its number, from 1.") \
	F(T, TEXT, text, "Its text.") \
	F(T, FLAG, changed, "The diff wrote it; other lines are context.") \
	F(T, MAYBE_BOOL, ran, "Some test ran it; absent if it is not executable.")
ROW_DECLARE(source_line, SOURCE_LINE_FIELDS);

#define COVERAGE_FIELDS(F, T) \
	F(T, TEXT, path, "The source file.") \
	F(T, MAYBE_INT, lines, "Executable lines; absent where only executed lines are known.") \
	F(T, COUNT, covered, "Executed lines.") \
	F(T, REAL, percent, "covered over lines, from 0 to 100.") \
	F(T, MAYBE_INT, branches, "Branches.") \
	F(T, MAYBE_INT, branches_covered, "Branches that were taken.") \
	F(T, MAYBE_BOOL, branches_exact, "False if branches_covered is only a lower bound.") \
	F(T, TEXT, missing, "The lines that never ran, as in 3-7,12. A range may span lines that are not executable.") \
	F(T, ROWS(function), functions, "Its functions, where known.") \
	F(T, REAL, base_percent, "With --base, the file's percentage there.") \
	F(T, REAL, change, "percent less base_percent.") \
	F(T, MAYBE_INT, diff_lines, "With --diff, its changed executable lines.") \
	F(T, MAYBE_INT, diff_covered, "Those that ran.") \
	F(T, TEXT, diff_missing, "Those that did not, as in 3-7,12.") \
	F(T, ROWS(source_line), diff_source, "With changed executable lines, the lines that the diff shows of the file as it is now.") \
	F(T, FLAG, diff_source_cut, "diff_source lacks some for lack of room.") \
	F(T, INT, lost_lines, "With --base and --diff, the untouched lines that ran in the base and no longer do.") \
	F(T, TEXT, lost, "Those lines, as in 3-7,12.")
RECORD_DECLARE(coverage, COVERAGE_FIELDS);

#define COVERAGE_PART_FIELDS(F, T) \
	F(T, TEXT, name, "The component's or configuration's name.") \
	F(T, COUNT, files, "Source files.") \
	F(T, MAYBE_INT, lines, "Executable lines; absent where only executed lines are known.") \
	F(T, COUNT, covered, "Executed lines.") \
	F(T, REAL, percent, "covered over lines, from 0 to 100.") \
	F(T, REAL, base_percent, "With --base, its percentage there.") \
	F(T, REAL, change, "percent less base_percent.") \
	F(T, MAYBE_INT, diff_lines, "With --diff, its changed executable lines.") \
	F(T, MAYBE_INT, diff_covered, "Those that ran.") \
	F(T, REAL, diff_percent, "diff_covered over diff_lines, from 0 to 100.")
ROW_DECLARE(coverage_part, COVERAGE_PART_FIELDS);

#define COVERAGE_SUMMARY_FIELDS(F, T) \
	F(T, COUNT, files, "Source files.") \
	F(T, MAYBE_INT, lines, "Executable lines; absent where only executed lines are known.") \
	F(T, COUNT, covered, "Executed lines.") \
	F(T, REAL, percent, "covered over lines, from 0 to 100.") \
	F(T, MAYBE_INT, branches, "Branches.") \
	F(T, MAYBE_INT, branches_covered, "Branches that were taken.") \
	F(T, MAYBE_BOOL, branches_exact, "False if branches_covered is only a lower bound.") \
	F(T, MAYBE_INT, functions, "Functions, where any are known.") \
	F(T, MAYBE_INT, functions_covered, "Those that ran.") \
	F(T, MAYBE_INT, statements, "Go's statements.") \
	F(T, MAYBE_INT, statements_covered, "Those that ran.") \
	F(T, REAL, base_percent, "With --base, the percentage there.") \
	F(T, REAL, change, "percent less base_percent.") \
	F(T, MAYBE_INT, diff_lines, "With --diff, the changed executable lines.") \
	F(T, MAYBE_INT, diff_covered, "Those that ran.") \
	F(T, REAL, diff_percent, "diff_covered over diff_lines, from 0 to 100.") \
	F(T, TEXTS, gaps, "What is not measured, from --gap.") \
	F(T, TEXT, not_compared, "With --base, why no change is given: what one of the runs lacks.") \
	F(T, MAYBE_INT, lost_lines, "With --base and --diff, the untouched lines that ran in the base and no longer do.") \
	F(T, TEXTS, unmeasured, "With --diff, the changed source files that nothing measured.") \
	F(T, ROWS(coverage_part), components, "From --component, in the order given.") \
	F(T, ROWS(coverage_part), configs, "With --by-config, each configuration by itself.")
RECORD_DECLARE(coverage_summary, COVERAGE_SUMMARY_FIELDS);
/* clang-format on */

#endif
