// A test's row, what opens under it, and the sections of tests.

const OPEN_GROUPS = 3;

// What the past and the quarantine say of a test. These are its badges, and the search's filters.
const MARKS = {
  new: { tone: "bad", label: () => "new", has: (test) => data.hasPast && test.cause === "new" },
  known: { tone: "doubtful", label: () => "known flake", has: (test) => test.cause === "known-flaky" },
  base: {
    tone: "doubtful", label: () => `fails on ${data.summary.base_branch ?? "the base branch"}`,
    has: (test) => test.cause === "broken-on-base",
  },
  quarantined: { tone: "idle", label: () => "quarantined", has: (test) => test.quarantined },
  added: { tone: "idle", label: () => "added", has: (test) => data.added.has(test.id) },
};

function markBadges(test) {
  const marks = Object.values(MARKS).filter((mark) => mark.has(test));
  return marks.map((mark) => el(`span.mark.${mark.tone}`, mark.label()));
}

const timeOf = (test) => test.mean_seconds ?? test.seconds;

function flakiness(test) {
  if (!test.flaky_runs || test.runs < 2) return "";
  return `flaky in ${grouped(test.flaky_runs)} of ${amount(test.runs ?? 0, "run")}`;
}

function whyNew(test) {
  if (!MARKS.new.has(test)) return "";
  if (test.whyNew) return test.whyNew[0].toUpperCase() + test.whyNew.slice(1).replace(/\.?$/, ".");
  if (MARKS.added.has(test)) return `${data.summary.base_branch ?? "The base branch"} does not have this test.`;
  return "No earlier run excuses this failure.";
}

function whyExcused(test) {
  if (test.quarantined) return ["A quarantine entry covers it", test.link ? [": ", link(test.link, test.link)] : "."];
  if (MARKS.known.has(test)) return `It is a known flake${flakiness(test) && `: ${flakiness(test)}`}.`;
  if (MARKS.base.has(test))
    return [`It already ${MARKS.base.label()}`, test.since && [", since ", commitLink(test.since)], "."];
  return test.verdict === "flaky" && !test.red && "It passed when it was run again.";
}

function skipLines({ skips = [] }) {
  const byReason = new Map();
  for (const { config, reason = "" } of skips) byReason.set(reason, [...byReason.get(reason) ?? [], config]);
  return [...byReason].map(([reason, configs]) =>
    el("div.reason", joined([configs.filter(Boolean).join(", "), reason], ": ")));
}

function testFacts(test) {
  const { tries = [] } = test;
  const counts = ["passed", "failed", "skipped"].map((key) => test[key] && `${test[key]} ${key}`);
  const interval = test.flake_rate_high != null && test.flaky_runs &&
    `${percent(100 * (test.flake_rate_low ?? 0))} to ${percent(100 * test.flake_rate_high)} ` +
    "of runs, with 95% confidence";
  const issue = test.issue ?? (!test.quarantined && test.link);
  const listed = tries.some((each) => each.attachments);
  const time = timeOf(test) != null && duration(timeOf(test));
  const only = tries.length === 1 && !test.more_tries && tries[0];
  return facts([
    ["Why it is new", whyNew(test)],
    ["Why it is excused", whyExcused(test)],
    ["Source", placeLink(test)],
    ["Reproduce", test.reproduce && copyable(test.reproduce)],
    ["Owners", joined((test.owners ?? []).map((owner) => el("code", owner)), ", ")],
    ["Issue", issue && link(issue, issue)],
    ["Ran in", only ? joined([tryPlace(only).length && tryPlace(only), jobLink(only)], " · ")
                    : test.ran_in?.join(", ")],
    ["Went wrong in", (!tries.length || test.more_tries) && test.configs?.join(", ")],
    ["Skipped", skipLines(test)],
    ["Executions", !tries.length && joined(counts, ", ")],
    ["Time", tries.length < 2 && time && `${time} for one execution`],
    ["Recent runs", testTimeline(test)],
    ["Flake rate", interval],
    ["Attachments", !listed && test.attachments?.map((path) => el("div", el("code", path)))],
  ]);
}

function testBody(test, headed) {
  const said = test.verdict === "skipped" && test.skips?.some((skip) => skip.reason === test.message);
  const body = [testFacts(test), !said && evidence(test, headed)].flat().filter(Boolean);
  return body.length ? body : el("p.faint", "Nothing more is known of this test.");
}

const testSubject = (at, test) => ({ at, kind: "test", name: test.id });
const isWanted = (at) => view.test && ((test) => isAddressed(testSubject(at, test)));

// So that an error which only one configuration has is not hidden behind another's.
const otherErrors = (test) => test.otherErrors && el("span.mark.idle", `${test.otherErrors + 1} different errors`);

function testHistory(test) {
  const bars = strip(test);
  return bars && el("span.aside.faint", bars, test.since ? `failing since ${test.since.slice(0, 7)}` : flakiness(test));
}

function testRow(at, test, headed = true) {
  const heading = headed && test.heading;
  return addressedFold(testSubject(at, test), [
    badge(test.verdict, TONES[test.verdict]),
    el("span.main", el("span", el("code", test.id), markBadges(test), otherErrors(test)),
       heading && el("span.faint.clipped", heading)),
    testHistory(test),
    el("span.time.faint", duration(timeOf(test))),
  ], () => testBody(test, headed));
}

function groupRow(at, tests, open) {
  const [lead] = tests;
  const headline = el("code.headline", lead.heading ?? "No message");
  if (tests.length === 1) {
    const name = el("span", el("span.faint", lead.id), markBadges(lead), otherErrors(lead));
    return addressedFold(testSubject(at, lead), [el("span.main", headline, name), testHistory(lead)],
                         () => testBody(lead, true), open);
  }
  const wanted = isWanted(at);
  const rows = () => paged(tests, (test) => testRow(at, test, false), { first: FIRST_ROWS / 2, wanted });
  return fold(el("span.main", headline, el("span.faint", amount(tests.length, "test"))),
              () => [trace(lead, true), el("div.card", rows())], open || (wanted && tests.some(wanted)));
}

function addFailures() {
  if (!data.groups.length) return;
  const at = sectionId(data.groupsTitle);
  const count = sum(data.groups, (tests) => tests.length);
  const notes = [
    count > data.groups.length && `Grouped into ${amount(data.groups.length, "likely cause")}.`,
    data.tracesDropped && `Left out for lack of space: ${amount(data.tracesDropped, "trace")}.`,
  ];
  const wanted = isWanted(at);
  const rows = paged(data.groups, (tests, i) => groupRow(at, tests, i < OPEN_GROUPS),
                     { wanted: wanted && ((tests) => tests.some(wanted)) });
  addSection(data.groupsTitle, count, el("p.faint", joined(notes, " ")), caveats("new"), el("div.card.bad", rows));
}

function addTestSections() {
  addFailures();
  for (const { title, tests } of data.sections) {
    const at = sectionId(title);
    addList(title, tests, (test) => testRow(at, test), { wanted: isWanted(at) });
  }
}
