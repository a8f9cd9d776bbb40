// Errors, warnings and gates. Problems of one cause come as one.

const MOST_CAVEATS = 3;

function problemRow({ message, kind, name, url, remarks = [], subjects = [] }) {
  const more = reference(url, "See more");
  if (!remarks.length && subjects.length < 2) return noteRow(el("span", message), kind ?? name, more);
  const about = joined([kind, subjects.length > 1 && `in ${amount(subjects.length, "place")}`], " ");
  const lines = [...remarks, ...subjects.map((subject) => el("code", subject))];
  return fold([el("span.main", el("span", message), el("span.faint", about)), more && el("span.aside", more)],
              () => el("div.card", paged(lines, (line) => el("div.row", line))));
}

// The warnings without which a figure would be misread, to stand beside it.
function caveats(figure) {
  const warnings = data.warnings.filter((warning) => warning.figure === figure);
  return warnings.slice(0, MOST_CAVEATS).map(({ message }) => el("p.caveat.doubtful", message));
}
