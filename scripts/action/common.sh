# shellcheck shell=sh
# What the action's steps share. They must run with nothing but BusyBox.
#
# An input may hold anything, so its value is never evaluated, printed or set as an output as it is.

refuse() {
	echo "::error title=testpipe::$1"
	exit 2
}

warn() {
	echo "::warning title=testpipe::$1"
}

# Usage: is_on NAME VALUE
is_on() {
	case $2 in
	true | True | TRUE) return 0 ;;
	false | False | FALSE | '') return 1 ;;
	*) refuse "The input $1 takes true or false." ;;
	esac
}

# Prints the lines of a text that are not blank, without the blanks around them.
lines() {
	printf '%s\n' "$1" | tr '\r' '\n' | sed 's/^[[:space:]]*//; s/[[:space:]]*$//; /^$/d'
}

# Usage: option NAME TEXT. Prints --NAME=LINE for each line of the text.
option() {
	[ -z "$2" ] || lines "$2" | sed "s/^/--$1=/"
}

# Usage: list_issues FILE [OPTION]... A test whose issue cannot be read is red, and that is all.
list_issues() {
	file=$1
	shift
	"$TOOLS_BIN/track-flakes" --list "$@" >"$file" ||
		warn "The flaky tests' issues cannot be read, so they quarantine nothing. See this step's log."
}

# Usage: set_output NAME ONE-LINE
set_output() {
	printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

# Usage: exec_tests COMMAND OPTION... Becomes run-tests, which a cancelled job's signal must reach.
#
# The command is the one input that is code, as a step's `run` is. If it is only words, run-tests
# gets them and can tell the runner. Anything else is a script.
exec_tests() {
	line=$(printf %s "$1" | tr -d '\r')
	shift
	[ -n "$(lines "$line")" ] || refuse 'The input command is empty.'
	if sh -n -c "for word in $line
		do :; done" 2>/dev/null; then
		set -- "$@" --
		case $(lines "$line" | sed 's/[[:space:]].*//; q') in *=*) set -- "$@" env ;; esac
		unset IFS
		set +fu
		eval "set -- \"\$@\" $line"
	elif command -v bash >/dev/null; then
		set -- "$@" -- bash -e -o pipefail -c "$line"
	else
		set -- "$@" -- sh -e -c "$line"
	fi
	exec "$TOOLS_BIN/run-tests" "$@"
}

# Prints the job's id, and the working directory unless that is the workspace or has the same name.
job_and_folder() {
	printf '%s/%s/\n' "$GITHUB_JOB" "$1" | sed 's|/\./|/|g; s|/*$||; s|//*|-|g; s|^\(.*\)-\1$|\1|'
}
