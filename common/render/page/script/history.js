// Earlier runs: a test's strip, and the trends.

const MOST_RUNS = 30;
const RUN_LETTERS = { p: "passed", k: "flaky", f: "failed", "-": "did not run" };
const LEAST_COVERAGE_SPAN = 2;

function runWords(run, linked) {
  if (!run) return [];
  const commit = run.sha && (linked ? commitLink(run.sha) : run.sha.slice(0, 7));
  const when = run.judged ? joined([day(run.started), "this run"], ", ").join("") : day(run.started);
  return [commit && [commit, run.branch && ` on ${run.branch}`],
          joined([linked ? when && link(run.url, when) : when, !run.complete && "incomplete"], ", ")];
}

// A step is {run, text}: what was seen in one run.
function stepTitle({ text, run }) {
  const parts = runWords(run).map((part) => (part || []).filter(Boolean).join(""));
  return joined([text, ...parts], " · ").join("");
}

// Bars above a caption that tells of one: that under the pointer, or touched, or reached by the
// arrow keys.
function timeline(name, steps, drawBar) {
  const caption = el("p.caption.faint", { "aria-live": "polite" });
  let chosen = steps.length - 1;
  const bars = steps.map((step, i) =>
    el("span.step", { title: stepTitle(step), onpointerenter: () => choose(i), onclick: () => choose(i) },
       drawBar(step)));

  function choose(index) {
    bars[chosen].classList.remove("chosen");
    chosen = Math.min(Math.max(index, 0), steps.length - 1);
    bars[chosen].classList.add("chosen");
    const { text, run } = steps[chosen];
    caption.replaceChildren(el("b", text), ...runWords(run, true).map((part) => el("span", part)));
  }

  const onkeydown = (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!move || event.altKey) return;
    event.preventDefault();
    choose(chosen + move);
  };
  choose(chosen);
  const label = `${name}, oldest first. The arrow keys go from run to run.`;
  return [el("div.timeline", { tabindex: 0, role: "group", "aria-label": label, onkeydown }, bars), caption];
}

function testSteps(test) {
  const letters = [...(test.recent_by_run ?? test.recent ?? "").slice(-MOST_RUNS)];
  const runs = letters.length === data.runs.length ? data.runs : [];
  const steps = letters.map((letter, i) => ({ run: runs[i], text: RUN_LETTERS[letter] ?? "skipped" }));
  return steps.slice(letters.findIndex((letter) => letter !== "-"));
}

const stepTone = (step) => TONES[step.text] ?? "idle";

function strip(test) {
  const steps = testSteps(test);
  const label = `Recent runs, oldest first: ${steps.map((step) => step.text).join(", ")}`;
  return steps.length > 1 && el("span.strip", { role: "img", "aria-label": label },
    steps.map((step) => el(`span.${stepTone(step)}`, { title: stepTitle(step) })));
}

function testTimeline(test) {
  const steps = testSteps(test);
  return steps.length > 1 && steps[0].run &&
    el("div.recent", timeline("Recent runs", steps, (step) => el(`span.${stepTone(step)}`)));
}

const TRENDS = [
  { name: "Failures", tone: "bad", value: (run) => run.failed, text: (n) => `${grouped(n)} failed` },
  { name: "Flakes", tone: "doubtful", value: (run) => run.flaky, text: (n) => `${grouped(n)} flaky` },
  { name: "Test time", tone: "plain", value: (run) => run.seconds, text: duration },
  // From zero, a change of a point could not be seen. So these are marks on a scale of their own.
  { name: "Coverage", tone: "good", text: percent, floats: true,
    value: (run) => run.coverage ?? (run.judged ? data.coverage[0]?.percent : null) },
];

function trendCard({ name, tone, value, text, floats }, runs) {
  const known = runs.map(value).filter((each) => each != null);
  if (known.length < 2) return null;
  const [least, most] = [Math.min(...known), Math.max(...known)];
  const span = floats ? Math.max(most - least, LEAST_COVERAGE_SPAN) : most || 1;
  const floor = floats ? (least + most - span) / 2 : 0;
  const steps = runs.map((run) => ({ run, text: value(run) == null ? "unknown" : text(value(run)) }));
  const drawBar = ({ run }) => {
    if (value(run) == null) return null;
    const mark = el(`span.${value(run) || floats ? tone : "idle"}`);
    mark.classList.toggle("floats", Boolean(floats));
    mark.classList.toggle("incomplete", !run.complete);
    mark.style.height = `${100 * (value(run) - floor) / span}%`;
    return mark;
  };
  const range = floats && least < most ? `${text(least)} to ${text(most)}` : `at most ${text(most)}`;
  return el("div.card.trend", el("p.title", el("b", name), el("span.faint", range)),
            timeline(name, steps, drawBar));
}

// Other people's branches would only add noise.
function addTrends() {
  const branch = data.runs.find((run) => run.judged)?.branch;
  const near = data.runs.filter((run) => run.judged || run.of_base || run.branch === branch);
  const runs = near.length > 1 ? near : data.runs;
  if (runs.length < 2) return;
  const branches = [...new Set(runs.map((run) => run.branch).filter(Boolean))];
  const of = runs === near && branches.length ? ` of ${branches.join(" and ")}` : "";
  addSection("Trends", 0, el("p.faint", `The last ${runs.length} runs${of}, oldest first.`),
             el("div.trends", TRENDS.map((trend) => trendCard(trend, runs))));
}
