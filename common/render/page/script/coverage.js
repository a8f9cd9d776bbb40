// Coverage: of the changed lines, by file, by folder and by part.

const MOST_RANGES = 200;
const MOST_FOLDERS = 40;
const OPEN_CHANGES = 3;

function coverageLabel(name, { lines, covered, base_percent: base }) {
  const main = el("span.main", el("code", name));
  if (lines === 0) return [main, el("span.aside.faint", "no code")];
  if (!lines) return [main, el("span.aside.faint", `${amount(covered, "line")} ran`)];
  const share = covered / lines;
  const change = base == null ? 0 : 100 * share - base;
  if (Math.abs(change) >= 0.05) {
    main.append(el(`span.faint.toned.${change > 0 ? "good" : "bad"}`,
                   `${change > 0 ? "up" : "down"} ${Math.abs(change).toFixed(1)} points`));
  }
  return [main, bar(share, "good"), el("b.time", percent(100 * share)),
          el("span.aside.lines.faint", `${grouped(covered)} of ${grouped(lines)}`)];
}

function rangeLinks(path, list) {
  const ranges = list?.match(/\d+(-\d+)?/g) ?? [];
  const links = ranges.slice(0, MOST_RANGES).map((range) => fileLink(path, range, range));
  return joined([...links, ranges.length > MOST_RANGES && `${ranges.length - MOST_RANGES} more`], ", ");
}

// The word says what the colour says, for those who cannot tell the colours apart.
function sourceLine(path, { line, text, changed, ran }) {
  const judged = changed && ran != null;
  const kind = judged ? `changed.${ran ? "good" : "bad"}` : changed ? "changed" : "context";
  return el(`div.line.${kind}`, el("span.number", fileLink(path, line, String(line))),
            el("span.state", judged && (ran ? "ran" : "not run")), el("code", text));
}

function changedSource({ path, diff_source: lines, diff_source_cut: cut }) {
  const gap = (i) => i && lines[i].line > lines[i - 1].line + 1 && el("div.gap", "⋯");
  return [lines && el("div.source", { tabindex: 0 }, el("div", lines.map((line, i) => [gap(i), sourceLine(path, line)]))),
          cut && el("p.faint", "The rest of the change is left out for lack of space.")];
}

const fileSubject = (at, file) => ({ at, kind: "file", name: file.path });
const isWantedFile = (at) => view.file && ((file) => isAddressed(fileSubject(at, file)));

function fileRow(at, file) {
  return addressedFold(fileSubject(at, file), coverageLabel(file.path, file), () => [facts([
    ["Source", placeLink({ file: file.path })],
    ["Lines", file.lines && `${grouped(file.covered)} of ${grouped(file.lines)} ran`],
    ["Branches", file.branches && `${file.branches_covered ?? 0} of ${file.branches} taken`],
    ["Never ran", rangeLinks(file.path, file.missing)],
  ]), changedSource(file)]);
}

const shareOf = ({ lines, covered }) => (lines ? covered / lines : 2);
const missed = ({ lines = 0, covered }) => lines - covered;
const leastCovered = (a, b) => shareOf(a) - shareOf(b) || missed(b) - missed(a);

function fileRows(at, files) {
  return el("div.card", paged([...files].sort(leastCovered), (file) => fileRow(at, file),
                              { wanted: isWantedFile(at) }));
}

// Files by folder, at the greatest depth that gives a chart of a readable size.
function coverageFolders() {
  const paths = data.files.map((file) => file.path.split("/").slice(0, -1));
  const deepest = paths.reduce((most, path) => Math.max(most, path.length), 0);
  let best = new Map();
  for (let depth = 1; depth <= Math.min(deepest, MOST_FOLDERS); depth++) {
    const folders = new Map();
    paths.forEach((path, i) => {
      const name = `${path.slice(0, depth).join("/") || "."}/`;
      (folders.get(name) ?? folders.set(name, []).get(name)).push(data.files[i]);
    });
    if (folders.size > MOST_FOLDERS && best.size > 1) break;
    best = folders;
  }
  return [...best].map(([name, files]) => ({
    name, files, lines: sum(files, (file) => file.lines), covered: sum(files, (file) => file.covered),
  }));
}

function addChangedLines() {
  const at = "changed-lines";
  const changes = (file) => ({ lines: file.diff_lines, covered: file.diff_covered ?? 0 });
  const files = data.files.filter((file) => file.diff_lines || file.diff_missing)
    .sort((a, b) => missed(changes(b)) - missed(changes(a)));
  const row = (file, i) => addressedFold(fileSubject(at, file), coverageLabel(file.path, changes(file)), () => [
    changedSource(file),
    (!file.diff_source || file.diff_source_cut) && facts([
      ["Source", placeLink({ file: file.path })], ["Not run", rangeLinks(file.path, file.diff_missing)],
    ]),
  ], i < OPEN_CHANGES && Boolean(file.diff_missing));
  if (!files.length) return;
  const [lines, covered] = ["lines", "covered"].map((key) => sum(files, (file) => changes(file)[key]));
  addSection("Changed lines", 0, el("p", `${grouped(covered)} of ${amount(lines, "changed line")} ran.`),
             el("div.card", paged(files, row, { wanted: isWantedFile(at) })));
}

function addFolders() {
  const at = "coverage-by-folder";
  const folders = coverageFolders().sort(leastCovered);
  const wanted = isWantedFile(at) && ((folder) => folder.files.some(isWantedFile(at)));
  const row = (folder) =>
    fold(coverageLabel(folder.name, folder), () => fileRows(at, folder.files), wanted && wanted(folder));
  if (folders.length > 1) addList("Coverage by folder", folders, row, { wanted });
}

function addCoverage() {
  const [coverage] = data.coverage;
  if (!coverage) return;
  addChangedLines();
  addList("Unmeasured changes", coverage.unmeasured ?? [], (path) =>
    noteRow(placeLink({ file: path }), "no report has this file"));
  addList("Lost coverage", data.files.filter((file) => file.lost), (file) =>
    noteRow(placeLink({ file: file.path }), ["untouched lines ", rangeLinks(file.path, file.lost)]));
  addSection("Coverage", 0, el("p", data.coverageText), caveats("coverage"),
             el("p.faint", coverage.gaps && `Not measured: ${coverage.gaps.join("; ")}`),
             el("p.faint", coverage.not_compared && `Not compared: ${coverage.not_compared}`),
             el("p.faint", data.files.length > 1 && "The least covered files come first."),
             data.files.length && fileRows("coverage", data.files));
  addFolders();
  const partRow = (part) => fold(coverageLabel(part.name, part), () => facts([
    ["Files", String(part.files)],
    ["Changed lines", part.diff_lines && `${part.diff_covered} of ${part.diff_lines} ran`],
  ]));
  addList("Components", coverage.components ?? [], partRow);
  addList("Coverage by configuration", coverage.configs ?? [], partRow);
}
