// What the page is built of. Strings only ever become text nodes, and lists and folds are built
// when they are looked at, so a run of any size opens at once.

const FIRST_ROWS = 10;
const MORE_ROWS = 100;

// From worst to best.
const TONES = {
  crashed: "bad", failed: "bad", errored: "bad", flaky: "doubtful", passed: "good", skipped: "idle",
};
const VERDICTS = Object.keys(TONES);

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
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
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
// An item that is wanted, and would not be among the first, comes before them.
function paged(items, draw, { first = FIRST_ROWS, holder = el("div.rows"), wanted } = {}) {
  const far = wanted ? items.findIndex(wanted) : -1;
  const list = far < first ? items : [items[far], ...items.filter((_, i) => i !== far)];
  const more = el("button.more", { type: "button" });
  const show = (count) => {
    const shown = holder.childElementCount;
    holder.append(...list.slice(shown, shown + count).map((item, i) => draw(item, shown + i)));
    const left = list.length - holder.childElementCount;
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
  return known.length && el("dl", known.map(([name, value]) => [el("dt", name), el("dd", value)]));
}

function bar(share, tone) {
  const fill = el("span");
  fill.style.width = `${100 * share}%`;
  return el(`span.track.${tone}`, { "aria-hidden": true }, fill);
}

const badge = (text, tone) => el(`span.badge.${tone}`, text);

function noteRow(label, text, extra) {
  return el("div.row", el("span.main", label, el("span.faint", text)), extra && el("span.aside", extra));
}

// The text is selected too, for where the clipboard is refused.
function copyable(text) {
  const code = el("code", text);
  const button = el("button", { type: "button", "aria-live": "polite" }, "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
  };
  button.onblur = () => { button.textContent = "Copy"; };
  return el("div.copyable", code, button);
}

const sectionId = (title) => title.toLowerCase().replaceAll(" ", "-");

function addSection(title, count, ...content) {
  const id = sectionId(title);
  const heading = el("h2", title, count && el("span.faint", grouped(count)));
  const onclick = (event) => {
    event.preventDefault();
    go({ at: id, test: "", file: "" });
    showPlace();
  };
  document.querySelector("main").append(el("section", { id, tabindex: -1 }, heading, ...content));
  document.getElementById("contents").append(el("a", { href: `#${id}`, onclick }, title));
}

function addList(title, items, draw, { tone = "plain", wanted, notes } = {}) {
  if (!items.length) return;
  addSection(title, items.length, notes, el(`div.card.${tone}`, paged(items, draw, { wanted })));
}
