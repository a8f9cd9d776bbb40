# Usage: TOOL --help=table | awk -v shell=bash|zsh|fish -v tool=TOOL -f mk/completions.awk
#
# Writes a tool's completions. A value called FILE or DIR completes as one, "a|b" as those words,
# and any other not at all. Operands complete as files.

BEGIN { FS = "\t" }

{
	count++
	name[count] = $1
	value[count] = $2
	repeats[count] = $3 != ""
	help[count] = $4
	kind[count] = $2 == "" ? "flag" : $2 == "FILE" ? "file" : $2 == "DIR" ? "folder" : \
		$2 ~ /^[a-z0-9-]+(\|[a-z0-9-]+)+$/ ? "words" : "other"
	words[count] = $2
	gsub(/\|/, " ", words[count])
}

# Puts a backslash before each of the given characters.
function escaped(text, characters,    out, i, c) {
	for (i = 1; i <= length(text); i++) {
		c = substr(text, i, 1)
		out = out (index(characters, c) ? "\\" : "") c
	}
	return out
}

function bash_reply(i) {
	if (kind[i] == "file")
		return "compopt -o default"
	if (kind[i] == "folder")
		return "compopt -o dirnames"
	if (kind[i] == "words")
		return "COMPREPLY=($(compgen -W '" words[i] "' -- \"$word\"))"
	return ":"
}

function write_bash(    i, names, function_name) {
	function_name = "_" tool
	gsub(/-/, "_", function_name)
	print function_name "() {"
	print "\tlocal word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}"
	print "\t# bash splits --name=value into three words."
	print "\t[[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}"
	print "\t[[ $word == = ]] && word="
	print "\tCOMPREPLY=()"
	print "\tcase $before in"
	for (i = 1; i <= count; i++) {
		names = names (i > 1 ? " " : "") name[i]
		if (kind[i] != "flag")
			print "\t" name[i] ") " bash_reply(i) "; return ;;"
	}
	print "\tesac"
	print "\tcase $word in"
	print "\t-*) COMPREPLY=($(compgen -W '" names "' -- \"$word\")) ;;"
	print "\t*) compopt -o default ;;"
	print "\tesac"
	print "}"
	print "complete -F " function_name " " tool
}

function zsh_action(i) {
	if (kind[i] == "file")
		return "_files"
	if (kind[i] == "folder")
		return "_files -/"
	return kind[i] == "words" ? "(" words[i] ")" : " "
}

function write_zsh(    i, spec) {
	print "#compdef " tool
	print "_arguments -S \\"
	for (i = 1; i <= count; i++) {
		spec = (repeats[i] ? "*" : "") name[i] (kind[i] == "flag" ? "" : "=")
		spec = spec "[" escaped(help[i], "\\[]") "]"
		if (kind[i] != "flag")
			spec = spec ":" escaped(value[i], "\\:") ":" zsh_action(i)
		print "\t\"" escaped(spec, "\\\"$`") "\" \\"
	}
	print "\t'*:file:_files'"
}

function fish_value(i) {
	if (kind[i] == "file")
		return " -r -F"
	if (kind[i] == "folder")
		return " -x -a '(__fish_complete_directories)'"
	if (kind[i] == "words")
		return " -x -a '" words[i] "'"
	return kind[i] == "flag" ? "" : " -x"
}

function write_fish(    i) {
	for (i = 1; i <= count; i++)
		print "complete -c " tool " -l " substr(name[i], 3) fish_value(i) \
			" -d '" escaped(help[i], "\\'") "'"
}

END {
	if (shell == "bash")
		write_bash()
	else if (shell == "zsh")
		write_zsh()
	else
		write_fish()
}
