// Draws the report from the data that page.c wrote. Strings only ever become text nodes, and
// lists and folds are built when they are looked at, so a run of any size opens at once.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

const FIRST_ROWS = 10;
const FIRST_TEST_ROWS = 25;
const MORE_ROWS = 100;
const OPEN_GROUPS = 3;
const MOST_SHARDS = 256;
const MOST_RUNS = 30;
const MOST_RANGES = 200;
const MOST_FOLDERS = 40;

// From worst to best.
const TONES = {
  crashed: "bad", failed: "bad", errored: "bad", flaky: "doubtful", passed: "good", skipped: "idle",
};
const VERDICTS = Object.keys(TONES);
const RUN_LETTERS = { p: "passed", k: "flaky", f: "failed", s: "skipped" };

// Building blocks

// el("p.faint", {title: "…"}, child, …). The attributes are optional; empty children are left out.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) node[name] = value;
      else node.setAttribute(name, value);
    }
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

const grouped = (count) => count.toLocaleString("en-US");
const amount = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const firstLine = (text) => (text ?? "").trimStart().split("\n", 1)[0];
const joined = (parts, by) => parts.filter(Boolean).flatMap((part, i) => (i ? [by, part] : part));
const sum = (items, value) => items.reduce((total, item) => total + (value(item) ?? 0), 0);

function percent(value) {
  const shown = value > 0 && value < 100 ? Math.min(Math.max(value, 0.1), 99.9) : value;
  return `${shown.toFixed(1)}%`;
}

function duration(seconds) {
  if (seconds == null) return "";
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)}ms`;
  if (seconds < 59.95) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  const two = (value) => String(Math.floor(value % 60)).padStart(2, "0");
  if (whole < 3600) return `${Math.floor(whole / 60)}m${two(whole)}s`;
  return `${Math.floor(whole / 3600)}h${two(whole / 60)}m`;
}

const isWeb = (url) => /^https?:\/\//.test(url);
const link = (url, content) => (isWeb(url) ? el("a", { href: url }, content) : content);
const reference = (url, label) => isWeb(url) && link(url, label);

function commitLink(sha) {
  const url = data.commitsUrl && data.commitsUrl + encodeURIComponent(sha);
  return link(url, el("code", sha.slice(0, 7)));
}

function fileLink(path, lines, label) {
  const inside = data.filesUrl && !/^\/|^[A-Za-z]:|(^|\/)\.\.\//.test(path);
  const anchor = lines ? `#L${String(lines).replace("-", "-L")}` : "";
  const url = inside && data.filesUrl + path.split("/").map(encodeURIComponent).join("/") + anchor;
  return link(url, el("code", label));
}

function placeLink({ file, line }) {
  return file && fileLink(file, line, line ? `${file}:${line}` : file);
}

// Shows the first items, and a button for more. The focus moves on to the first new one.
function paged(items, draw, first = FIRST_ROWS, holder = el("div.rows")) {
  const more = el("button.more", { type: "button" });
  const show = (count) => {
    const shown = holder.childElementCount;
    holder.append(...items.slice(shown, shown + count).map((item, i) => draw(item, shown + i)));
    const left = items.length - holder.childElementCount;
    more.hidden = !left;
    more.textContent = left > MORE_ROWS ? `Show ${MORE_ROWS} more of ${grouped(left)}`
                                        : `Show ${left} more`;
    return holder.children[shown];
  };
  more.onclick = () => {
    const row = show(MORE_ROWS);
    (row.querySelector("summary") ?? Object.assign(row, { tabIndex: -1 })).focus();
  };
  show(first);
  return [holder, more];
}

function fold(label, drawBody, open = false) {
  const details = el("details", el("summary.row", label));
  details.ontoggle = () => {
    if (details.childElementCount === 1) details.append(el("div.body", drawBody()));
  };
  if (open) {
    details.open = true;
    details.ontoggle();
  }
  return details;
}

function facts(pairs) {
  const known = pairs.filter(([, value]) => value && value.length !== 0);
  return el("dl", known.flatMap(([name, value]) => [el("dt", name), el("dd", value)]));
}

function bar(share, tone) {
  const fill = el("span");
  fill.style.width = `${100 * share}%`;
  return el(`span.track.${tone}`, { "aria-hidden": true }, fill);
}

function addSection(title, count, ...content) {
  const id = title.toLowerCase().replaceAll(" ", "-");
  const heading = el("h2", title, count && el("span.faint", grouped(count)));
  document.querySelector("main").append(el("section", { id }, heading, ...content));
  document.getElementById("contents").append(el("a", { href: `#${id}` }, title));
}

function addList(title, items, draw, tone = "plain") {
  if (items.length) addSection(title, items.length, el(`div.card.${tone}`, paged(items, draw)));
}

// Tests

function strip(test) {
  const runs = [...(test.recent ?? "").slice(-MOST_RUNS)].map((c) => RUN_LETTERS[c] ?? "skipped");
  if (runs.length < 2) return null;
  const label = `Recent runs, oldest first: ${runs.join(", ")}`;
  return el("span.strip", { role: "img", "aria-label": label },
            runs.map((verdict) => el(`span.${TONES[verdict]}`, { title: verdict })));
}

function trace(test) {
  const { message = "", details = "" } = test;
  const repeated = message.split("\n").every((line) => details.includes(line.trim()));
  const text = repeated ? details : `${message}\n\n${details}`.trimEnd();
  // pytest marks the lines that matter.
  const parts = text.split(/^(E {3}.*)$/m).map((part, i) => (i % 2 ? el("span.bad.toned", part) : part));
  return text && el("pre", { tabindex: 0 }, parts);
}

function flakiness(test) {
  if (!test.flaky_runs || test.runs < 2) return "";
  return `flaky in ${grouped(test.flaky_runs)} of ${amount(test.runs ?? 0, "run")}`;
}

// A trace of one short line is already in the label of its fold.
const saysMore = ({ message = "", details }) => details || /\n|.{100}/.test(message);

function testBody(test, labelled = true) {
  const tries = ["passed", "failed", "skipped"].map((key) => test[key] && `${test[key]} ${key}`);
  const interval = test.flake_rate_high != null && test.flaky_runs &&
    `${percent(100 * (test.flake_rate_low ?? 0))} to ${percent(100 * test.flake_rate_high)} ` +
    "of runs, with 95% confidence";
  const known = facts([
    ["Source", placeLink(test)],
    ["Went wrong in", test.configs?.join(", ")],
    ["Executions", joined(tries, ", ")],
    ["Flake rate", interval],
    ["Why it is new", test.refusal],
    ["Failing since", test.since && commitLink(test.since)],
    ["Quarantined", test.quarantined && link(test.link, test.link ?? "yes")],
    ["Attachments", test.attachments?.map((path) => el("div", el("code", path)))],
  ]);
  const body = [known.childElementCount && known, (saysMore(test) || !labelled) && trace(test)];
  return body.some(Boolean) ? body : el("p.faint", "Nothing more is known of this test.");
}

function testRow(test, withReason = true) {
  const reason = withReason && firstLine(test.message ?? test.details);
  const history = strip(test);
  return fold([
    el(`span.badge.${TONES[test.verdict]}`, test.verdict),
    el("span.main", el("code", test.id), reason && el("span.faint.clipped", reason)),
    history && el("span.aside.faint", history,
                  test.since ? `failing since ${test.since.slice(0, 7)}` : flakiness(test)),
    el("span.time.faint", duration(test.seconds)),
  ], () => testBody(test, withReason));
}

function groupRow(tests, index) {
  const [lead] = tests;
  const reason = firstLine(lead.message ?? lead.details) || "No message";
  const label = el("span.main", el("code.headline", reason),
                   el("span.faint", tests.length > 1 ? amount(tests.length, "test") : lead.id));
  const body = () => (tests.length === 1 ? testBody(lead) : [
    saysMore(lead) && trace(lead), el("div.card", paged(tests, (test) => testRow(test, false), FIRST_ROWS / 2)),
  ]);
  const history = tests.length === 1 && strip(lead);
  return fold([label, history && el("span.aside.faint", history, flakiness(lead))], body,
              index < OPEN_GROUPS);
}

function addFailures() {
  if (!data.groups.length) return;
  const count = sum(data.groups, (tests) => tests.length);
  const notes = [
    count > data.groups.length && `Grouped into ${amount(data.groups.length, "likely cause")}.`,
    data.tracesDropped && `Left out for lack of space: ${amount(data.tracesDropped, "trace")}.`,
  ];
  addSection(data.groupsTitle, count, el("p.faint", joined(notes, " ")),
             el("div.card.bad", paged(data.groups, groupRow)));
}

// Lists of other records

function noteRow(label, text, extra) {
  return el("div.row", el("span.main", label, el("span.faint", text)), extra && el("span.aside", extra));
}

function problemRow(problem) {
  return noteRow(el("span", problem.message), problem.kind ?? problem.name,
                 reference(problem.url, "See more"));
}

function readyRow(record) {
  if (record.type === "release") {
    return noteRow(el("code", record.entry),
                   `can leave quarantine after ${amount(record.green_runs, "green run")}`,
                   reference(record.link, "Why it is there"));
  }
  const name = joined([record.name, record.classname && `(${record.classname})`,
                       record.filename && `from ${record.filename}`], " ");
  return noteRow(el("code", name), `passed ${amount(record.num_green, "time")} and never failed`);
}

function slowRow(slow) {
  const change = [`${duration(slow.baseline)} → ${duration(slow.seconds)} `,
                  slow.ratio && el("b.doubtful.toned", `${slow.ratio.toFixed(1)}×`)];
  return noteRow(el("code", slow.id ?? "All tests"),
                 joined([slow.config, placeLink(slow), slow.exempt && "exempt"], " · "), change);
}

// Configurations and their shards

function shardRows(config, longest) {
  const reported = new Map(config.shards.map((shard) => [shard.index, shard]));
  const count = Math.max(config.expected, config.shards.at(-1).index);
  const rows = Array.from({ length: Math.min(count, MOST_SHARDS) }, (_, i) => {
    const shard = reported.get(i + 1);
    const label = el("span.faint", String(i + 1));
    if (!shard) return el("div.shard.missing", label, bar(0, "idle"), el("span.faint", "no report"));
    const title = `Shard ${shard.index}: ${shard.failed} failed`;
    return el("div.shard", { title }, label, bar(shard.micros / longest, shard.failed ? "bad" : "plain"),
              el("span.faint", duration(shard.micros / 1e6)));
  });
  return [rows, count > MOST_SHARDS && el("p.faint", `and ${grouped(count - MOST_SHARDS)} more`)];
}

function addConfigs() {
  const shards = data.configs.flatMap((config) => config.shards);
  if (data.configs.length < 2 && shards.length < 2) return;
  const longest = shards.reduce((most, shard) => Math.max(most, shard.micros), 1);
  const card = (config) => el("div.card.config",
    el("b", el("code", config.name)),
    el("p.faint", joined([
      `${grouped(config.passed)} passed`,
      config.failed && el("b.bad.toned", `${grouped(config.failed)} failed`),
      config.skipped && `${grouped(config.skipped)} skipped`,
      duration(config.micros / 1e6),
    ], " · ")),
    config.shards.length && el("div", ...shardRows(config, longest)),
    el("p.faint", config.balance));
  const legend = shards.length ? " Each bar is a shard's test time, red where something failed." : "";
  addSection("Configurations", data.configs.length, el("p.faint", `Every try is counted.${legend}`),
             paged(data.configs, card, 12, el("div.configs")));
}

// Coverage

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

function fileRow(file) {
  return fold(coverageLabel(file.path, file), () => facts([
    ["Source", placeLink({ file: file.path })],
    ["Branches", file.branches && `${file.branches_covered ?? 0} of ${file.branches} taken`],
    ["Never ran", rangeLinks(file.path, file.missing)],
  ]));
}

const leastCovered = (a, b) => (a.lines ? a.covered / a.lines : 1) - (b.lines ? b.covered / b.lines : 1);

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

function addCoverage() {
  const [coverage] = data.coverage;
  if (!coverage) return;
  const fileRows = (files) => el("div.card", paged([...files].sort(leastCovered), fileRow));
  const folderRow = (folder) => fold(coverageLabel(folder.name, folder), () => fileRows(folder.files));
  const folders = coverageFolders().sort(leastCovered);
  const chart = folders.length > 1 ? el("div.card", paged(folders, folderRow)) : fileRows(data.files);
  addSection("Coverage", 0, el("p", data.coverageText),
             el("p.faint", coverage.gaps && `Not measured: ${coverage.gaps.join("; ")}`),
             el("p.faint", coverage.not_compared && `Not compared: ${coverage.not_compared}`),
             data.files.length && chart);
  const partRow = (part) => fold(coverageLabel(part.name, part), () => facts([
    ["Files", String(part.files)],
    ["Changed lines", part.diff_lines && `${part.diff_covered} of ${part.diff_lines} ran`],
  ]));
  addList("Components", coverage.components ?? [], partRow);
  addList("Coverage by configuration", coverage.configs ?? [], partRow);
  addList("Untested changes", data.files.filter((file) => file.diff_missing), (file) =>
    noteRow(placeLink({ file: file.path }), ["lines ", ...rangeLinks(file.path, file.diff_missing)]));
  addList("Unmeasured changes", coverage.unmeasured ?? [], (path) =>
    noteRow(placeLink({ file: path }), "no report has this file"));
  addList("Lost coverage", data.files.filter((file) => file.lost), (file) =>
    noteRow(placeLink({ file: file.path }), ["untouched lines ", ...rangeLinks(file.path, file.lost)]));
}

// Search

const tests = [
  ...data.groups.flat(),
  ...data.sections.flatMap((section) => section.tests),
  ...data.quiet.map(([id, verdict, file, line, seconds, message]) =>
    ({ id, verdict, file, line, seconds, message })),
];

const ORDERS = {
  "Worst first": null, // As they came.
  "Slowest first": (a, b) => (b.seconds ?? 0) - (a.seconds ?? 0),
  "By name": (a, b) => (a.id > b.id) - (a.id < b.id),
};

function haystack(test) {
  test.words ??= [test.id, test.file, test.message, test.configs].join(" ").toLowerCase();
  return test.words;
}

// Adds the section, and gives a function that shows the tests of one verdict.
function addSearch() {
  const sorted = {};
  let verdict = "";
  const search = el("input", {
    id: "search", type: "search", "aria-label": "Search tests", autocomplete: "off", spellcheck: false,
    placeholder: "Search names, files, messages and configurations  ( / )",
  });
  const order = el("select", { "aria-label": "Order" }, Object.keys(ORDERS).map((name) => el("option", name)));
  const found = el("p.faint", { id: "found", role: "status" });
  const results = el("div.card", { id: "results" });
  const present = VERDICTS.filter((each) => tests.some((test) => test.verdict === each));
  const chips = ["", ...present].map((value) =>
    el("button", { type: "button", value, onclick: () => choose(value) }));

  function update() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const compare = ORDERS[order.value];
    const all = compare ? (sorted[order.value] ??= [...tests].sort(compare)) : tests;
    const matching = all.filter((test) => words.every((word) => haystack(test).includes(word)));
    const having = (value) => (value ? matching.filter((test) => test.verdict === value) : matching);
    for (const chip of chips) {
      chip.textContent = `${chip.value || "all"} ${grouped(having(chip.value).length)}`;
      chip.setAttribute("aria-pressed", chip.value === verdict);
    }
    const shown = having(verdict);
    found.textContent = shown.length ? amount(shown.length, "test") : "No test matches.";
    results.hidden = !shown.length;
    results.replaceChildren(...paged(shown, (test) => testRow(test), FIRST_TEST_ROWS));
  }

  function choose(value) {
    verdict = value;
    update();
  }

  search.oninput = order.onchange = update;
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    search.closest("section").scrollIntoView();
    search.focus();
  });
  addSection("All tests", tests.length, el("div.controls", search, order),
             el("div.chips", { role: "group", "aria-label": "Verdict" }, chips), found, results);
  update();
  return (value) => {
    search.value = "";
    choose(value);
    search.closest("section").scrollIntoView();
    chips.find((chip) => chip.value === value)?.focus();
  };
}

// The head of the page

function drawHead(showVerdict) {
  const { summary, coverage: [coverage] } = data;
  const present = VERDICTS.filter((verdict) => summary[verdict]);
  const tile = (tag, tone, value, label, attributes = {}) =>
    el(`${tag}.tile.${tone}`, attributes, el("b", value), el("span.faint", label));
  const shares = present.map((verdict) => {
    const share = el(`span.${TONES[verdict]}`);
    share.style.flexGrow = summary[verdict];
    return share;
  });
  document.getElementById("run").append(...joined([
    data.repo, data.branch, data.sha && commitLink(data.sha), reference(data.runUrl, "workflow run"),
  ], " · "));
  document.getElementById("counts").append(
    shares.length ? el("div.shares", { "aria-hidden": true }, shares) : "",
    el("div.tiles",
       present.map((verdict) => tile("button", TONES[verdict], grouped(summary[verdict]), verdict,
                                     { type: "button", onclick: () => showVerdict?.(verdict) })),
       summary.seconds && tile("div", "plain", duration(summary.seconds), "test time"),
       coverage?.percent != null && tile("div", "plain", percent(coverage.percent), "coverage")));
}

function followTheme() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = (dark) =>
    button.setAttribute("aria-pressed", document.documentElement.classList.toggle("dark", dark));
  system.onchange = () => apply(system.matches);
  button.onclick = () => apply(button.getAttribute("aria-pressed") !== "true");
  apply(system.matches);
}

followTheme();
addList("Missing evidence", data.errors, problemRow, "doubtful");
addList("Gates that tripped", data.gates, problemRow, "bad");
addFailures();
for (const section of data.sections) addList(section.title, section.tests, (test) => testRow(test));
addList("Ready to re-enable", [...data.reenabled, ...data.releases], readyRow);
addList("Slower tests", data.slower, slowRow);
addCoverage();
addConfigs();
addList("Removed tests", data.removed, (change) => noteRow(el("code", change.id)));
addList("Warnings", data.warnings, problemRow);
drawHead(tests.length ? addSearch() : null);
