// The view lives in the address, as in #q=cart&verdict=failed&at=all-tests&test=a::b, so that it
// can be shared, reloaded and gone back to. "at" is a section, and "test" or "file" is open there.

const VIEW_KEYS = ["q", "verdict", "mark", "config", "order", "at", "test", "file"];
const GAP_UNDER_NAV = 16;
const view = {};

function readAddress() {
  const text = location.hash.slice(1);
  const given = new URLSearchParams(text.includes("=") ? text : { at: text });
  for (const key of VIEW_KEYS) view[key] = given.get(key) ?? "";
}

function addressOf(values) {
  const pairs = VIEW_KEYS.filter((key) => values[key]).map((key) => [key, values[key]]);
  return `#${new URLSearchParams(pairs)}`;
}

// Each change is a step for the Back button, unless it only amends the last one.
function go(changes, amends = false) {
  const before = addressOf(view);
  const after = addressOf(Object.assign(view, changes));
  try {
    if (after !== before) history[amends ? "replaceState" : "pushState"](null, "", after);
    // A redrawn page has other folds open, so the offset that the browser remembers would miss.
    history.scrollRestoration = "manual";
  } catch {
    // Browsers limit how often the address may change. The next change makes up for this one.
  }
}

// What a fold is about: a test or a file, by name, in a section.
const isAddressed = ({ at, kind, name }) => view.at === at && view[kind] === name;

function addressedFold(subject, label, drawBody, open = false) {
  const details = fold(label, drawBody, open || isAddressed(subject));
  details.classList.toggle("addressed", isAddressed(subject));
  details.firstChild.onclick = () => {
    if (!details.open) go({ at: subject.at, test: "", file: "", [subject.kind]: subject.name });
    else if (isAddressed(subject)) go({ [subject.kind]: "" });
  };
  return details;
}

// The bar of sections stays on top, and may have several rows.
function scrollUpTo(node) {
  const covered = document.querySelector("nav").offsetHeight;
  document.documentElement.style.scrollPaddingTop = `${covered + GAP_UNDER_NAV}px`;
  node.scrollIntoView();
}

function showPlace() {
  const opened = (view.test || view.file) && document.querySelector(".addressed > summary");
  const place = opened || [...document.querySelectorAll("section")].find(({ id }) => id === view.at);
  if (!place) return;
  scrollUpTo(place);
  place.focus({ preventScroll: true });
}
