# Usage: awk -v version=VERSION -v common=docs/records.md -f mk/manual.awk docs/TOOL.md
#
# Turns a tool's reference page into its man page. It knows the Markdown that those pages use:
# headings, paragraphs, lists, fenced blocks, tables, code spans, bold text and links. The first
# paragraph is the NAME line. A table becomes a list, since tbl cannot fit long cells to a terminal.

BEGIN {
	ROFF["\\"] = "\\e"
	ROFF["-"] = "\\-"
	ROFF["'"] = "\\(aq"
	ROFF["`"] = "\\(ga"
	ROFF["^"] = "\\(ha"
	ROFF["~"] = "\\(ti"
	ROFF["\""] = "\\(dq"
	PIPE = "\001" # Stands for \| while a row is split.
}

function literal(text,    out, i, c) {
	for (i = 1; i <= length(text); i++) {
		c = substr(text, i, 1)
		out = out (c in ROFF ? ROFF[c] : c)
	}
	return out
}

# Text with code spans, bold text and links.
function inline(text,    out, opening, rest, end, target) {
	while (match(text, /`+|\*\*|\[[^][]*\]\([^() ]*\)|\\[][|*_<>`\\]/)) {
		out = out literal(substr(text, 1, RSTART - 1))
		opening = substr(text, RSTART, RLENGTH)
		rest = substr(text, RSTART + RLENGTH)
		if (opening ~ /^\\/) {
			out = out literal(substr(opening, 2))
		} else if (opening ~ /^\[/) {
			end = index(opening, "](")
			target = substr(opening, end + 2, length(opening) - end - 2)
			out = out link(substr(opening, 2, end - 2), target)
		} else if ((end = index(rest, opening))) {
			target = substr(rest, 1, end - 1)
			out = out "\\fB" (opening == "**" ? inline(target) : literal(target)) "\\fR"
			rest = substr(rest, end + length(opening))
		} else {
			out = out literal(opening)
		}
		text = rest
	}
	return out literal(text)
}

function link(label, target) {
	sub(/#.*/, "", target)
	if (target == "" || index(label, target))
		return inline(label)
	return inline(label) " (" literal(target) ")"
}

# A line that starts with a dot would be a request.
function put(line) {
	print (line ~ /^\./ ? "\\&" : "") line
}

# Writes the paragraph or list item that has been gathered.
function flush() {
	if (gathered == "")
		return
	if (!named++) {
		sub(/\.$/, "", gathered)
		print ".SH NAME"
		put(literal(tool) " \\- " inline(gathered))
	} else {
		if (!in_section++)
			print ".SH DESCRIPTION"
		print request
		put(inline(gathered))
	}
	gathered = ""
}

function gather(text, its_request) {
	if (gathered == "")
		request = its_request
	sub(/^[ \t]+/, "", text)
	gathered = gathered (gathered == "" ? "" : " ") text
}

function split_row(row, cells,    count, i) {
	gsub(/\\\|/, PIPE, row)
	gsub(/^\| *| *\| *$/, "", row)
	count = split(row, cells, / *\| */)
	for (i = 1; i <= count; i++)
		gsub(PIPE, "|", cells[i])
	return count
}

# The first cell is the tag. Of several others, each is named by its column.
function put_row(row,    cells, count, i) {
	count = split_row(row, cells)
	print ".TP"
	put(cells[1] == "" ? "\\&" : inline(cells[1]))
	for (i = 2; i <= count; i++) {
		if (cells[i] == "")
			continue
		put((columns > 2 && heads[i] != "" ? inline(heads[i]) ": " : "") inline(cells[i]))
		if (i < count)
			print ".br"
	}
}

# A row that refers to the common options gives way to their own rows, so that a man page is whole.
function put_common_rows(row,    line, cells) {
	while ((getline line <common) > 0)
		if (line ~ /^\| `--/ && split(line, cells, / \| /) && index(row, substr(cells[1], 3)))
			put_row(line)
	close(common)
}

/^ *```/ {
	flush()
	fenced = !fenced
	print fenced ? ".PP\n.RS 4\n.nf" : ".fi\n.RE"
	next
}
fenced { put(literal($0)); next }

/^\|/ {
	flush()
	if (++table_row == 1)
		columns = split_row($0, heads)
	else if (/#common-options/)
		put_common_rows($0)
	else if (table_row > 2)
		put_row($0)
	next
}
{ table_row = 0 }

/^# / {
	tool = $2
	print ".TH " toupper(literal(tool)) " 1 \"\" \"testpipe " version "\" \"testpipe manual\""
	print ".nh\n.ad l"
	next
}
/^##+ / {
	flush()
	in_section = 1
	title = substr($0, length($1) + 2)
	gsub(/`/, "", title)
	if ($1 == "##")
		print ".SH " literal(title == "Usage" ? "SYNOPSIS" : toupper(title))
	else
		print ".SS " literal(title)
	next
}
/^[ \t]*$/ { flush(); next }
/^ *[-*] / { flush(); gather(substr($0, index($0, $1) + 2), ".IP \\(bu 2"); next }
/^[0-9]+\. / && (gathered == "" || request != ".PP") {
	flush()
	gather(substr($0, length($1) + 2), ".IP " $1 " 4")
	next
}
{ gather($0, ".PP") }

END {
	flush()
	print ".SH SEE ALSO"
	print "The other pages, records.md among them, are in \\fBshare/doc/testpipe\\fR under the prefix."
}
