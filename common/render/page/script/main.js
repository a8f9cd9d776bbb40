// The head of the page, its plain lists, and the order of its sections.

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

function followTheme() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = (dark) =>
    button.setAttribute("aria-pressed", document.documentElement.classList.toggle("dark", dark));
  system.onchange = () => apply(system.matches);
  button.onclick = () => apply(button.getAttribute("aria-pressed") !== "true");
  apply(system.matches);
}

function showVerdict(verdict) {
  go({ q: "", mark: "", config: "", test: "", file: "", verdict, at: "all-tests" });
  drawView();
  document.querySelector(`.chips [value=${verdict}]`)?.focus({ preventScroll: true });
}

function drawHead() {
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
                                     { type: "button", onclick: () => showVerdict(verdict) })),
       summary.seconds && tile("div", "plain", duration(summary.seconds), "test time"),
       coverage?.percent != null && tile("div", "plain", percent(coverage.percent), "coverage")),
    ...caveats("counts"));
}

function drawView() {
  document.querySelector("main").replaceChildren();
  document.getElementById("contents").replaceChildren();
  addList("Missing evidence", data.errors, problemRow, { tone: "doubtful" });
  addList("Gates that tripped", data.gates, problemRow, { tone: "bad" });
  addTestSections();
  addTrends();
  addList("Ready to re-enable", [...data.reenabled, ...data.releases], readyRow);
  addList("Slower tests", data.slower, slowRow, { notes: caveats("slower") });
  addCoverage();
  addConfigs();
  addList("Removed tests", data.removed, (change) => noteRow(el("code", change.id)));
  addList("Warnings", data.warnings, problemRow);
  addSearch();
  showPlace();
}

async function start() {
  const text = document.getElementById("data").textContent;
  followTheme();
  try {
    takeData(text.startsWith("{") ? text : await unpack(text));
  } catch (error) {
    document.querySelector("main").append(el("section", "This report cannot be read. The file may be damaged, " +
                                             `or the browser older than 2023 (${error.message}).`));
    return;
  }
  drawHead();
  document.addEventListener("keydown", focusSearch);
  window.onpopstate = () => {
    readAddress();
    drawView();
  };
  window.onpopstate();
}

start();
