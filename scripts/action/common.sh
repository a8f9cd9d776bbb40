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
