// The list of all tests, with its search, filters and order.

const FIRST_TEST_ROWS = 25;

const ORDERS = new Map([
  ["", { label: "Worst first" }], // As they came.
  ["slowest", { label: "Slowest first", compare: (a, b) => (timeOf(b) ?? 0) - (timeOf(a) ?? 0) }],
  ["name", { label: "By name", compare: (a, b) => (a.id > b.id) - (a.id < b.id) }],
]);

function orderedTests() {
  const order = ORDERS.get(view.order);
  return order?.compare ? (order.tests ??= [...data.tests].sort(order.compare)) : data.tests;
}

function configsOf(test) {
  const skipped = (test.skips ?? []).map((skip) => skip.config);
  return [...test.ran_in ?? [], ...test.configs ?? [], ...skipped].filter(Boolean);
}

function haystack(test) {
  const said = (each) => [each.message, each.subtest, each.output, each.trace?.map((part) => part.text).join("")];
  test.words ??= [test.id, test.file, test.ran_in, test.configs, test.owners, said(test), test.tries?.map(said),
                  test.skips?.map((skip) => [skip.config, skip.reason])].join(" ").toLowerCase();
  return test.words;
}

const searchWords = () => view.q.toLowerCase().split(/\s+/).filter(Boolean);

// Buttons that set one key of the view. Each choice is {value, label, has}.
function chipRow(key, name, choices, change) {
  const choose = (tests) => tests.filter(choices.find(({ value }) => value === view[key])?.has ?? Boolean);
  const buttons = choices.map(({ value }) =>
    el("button", { type: "button", value, onclick: () => change({ [key]: view[key] === value ? "" : value }) }));
  const count = (tests) => choices.forEach(({ value, label, has }, i) => {
    buttons[i].textContent = `${label} ${grouped(sum(tests, (test) => (has(test) ? 1 : 0)))}`;
    buttons[i].setAttribute("aria-pressed", value === view[key]);
  });
  return { choose, count, node: choices.length && el("div.chips", { role: "group", "aria-label": name }, buttons) };
}

function menu(key, name, options, change) {
  const select = el("select", { "aria-label": name, onchange: () => change({ [key]: select.value }) },
                    options.map(([value, label]) => el("option", { value }, label)));
  select.value = options.some(([value]) => value === view[key]) ? view[key] : "";
  return select;
}

function searchResults(at, tests) {
  const words = searchWords();
  const files = data.files.filter((file) => words.every((word) => file.path.toLowerCase().includes(word)));
  const withFiles = files.length && (words.length || !data.tests.length);
  return {
    count: joined([tests.length && amount(tests.length, "test"), withFiles && amount(files.length, "source file")],
                  " and ").join(""),
    nodes: [
      tests.length && el("div.card", { id: "results" },
        paged(tests, (test) => testRow(at, test), { first: FIRST_TEST_ROWS, wanted: isWanted(at) })),
      withFiles && el("div", { id: "found-files" }, labelled("Source files", fileRows(at, files))),
    ].filter(Boolean),
  };
}

function addSearch() {
  if (!data.tests.length && !data.files.length) return;
  const title = data.tests.length ? "All tests" : "All files";
  const at = sectionId(title);
  const present = (choices) => choices.filter(({ has }) => data.tests.some(has));
  const verdicts = chipRow("verdict", "Verdict", present([
    { value: "", label: "all", has: () => true },
    ...VERDICTS.map((value) => ({ value, label: value, has: (test) => test.verdict === value })),
  ]), change);
  const marks = chipRow("mark", "Standing", present(
    Object.entries(MARKS).map(([value, { label, has }]) => ({ value, label: label(), has }))), change);
  const found = el("p.faint", { id: "found", role: "status" });
  const results = el("div.results");
  const search = el("input", {
    id: "search", type: "search", "aria-label": "Search", autocomplete: "off", spellcheck: false, value: view.q,
    placeholder: "Search names, traces, configurations and files  ( / )",
  });

  function update() {
    const words = searchWords();
    const config = data.configNames.includes(view.config) && view.config;
    const matching = orderedTests().filter((test) =>
      (!config || configsOf(test).includes(config)) && words.every((word) => haystack(test).includes(word)));
    const marked = marks.choose(matching);
    verdicts.count(marked);
    marks.count(verdicts.choose(matching));
    const { count, nodes } = searchResults(at, verdicts.choose(marked));
    found.textContent = count || "Nothing matches.";
    results.replaceChildren(...nodes);
  }

  // Were the page to shrink, it would scroll, and take the box from under the reader's eyes.
  function change(changes, amends) {
    results.style.minHeight = `${Math.max(innerHeight - found.getBoundingClientRect().top, 0)}px`;
    go({ ...changes, at, test: "", file: "" }, amends);
    update();
  }

  // A search is one step back, however many letters it has.
  let typed = null;
  search.oninput = () => {
    change({ q: search.value }, typed === addressOf(view));
    typed = addressOf(view);
  };
  const configs = [["", "All configurations"], ...data.configNames.map((name) => [name, name])];
  const orders = [...ORDERS].map(([value, { label }]) => [value, label]);
  addSection(title, data.tests.length,
             el("div.controls", search, data.configNames.length > 1 && menu("config", "Configuration", configs, change),
                data.tests.length && menu("order", "Order", orders, change)),
             el("div.filters", verdicts.node, marks.node), found, results);
  update();
}

function focusSearch(event) {
  const search = document.getElementById("search");
  if (event.key !== "/" || !search || event.target === search || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  scrollUpTo(search.closest("section"));
  search.focus();
}
