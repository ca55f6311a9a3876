import { h, typed } from "../dom.js";
import { colorOf } from "../projects.js";
import { replay } from "../replay.js";
import { address, asked } from "../server.js";
import { choose, moment, store } from "../store.js";
import { clock, dayName, dayOf, nameOf, projectName, secondsOf } from "../words.js";
import { button, deedRow, note, once } from "./parts.js";

const SHOWN = 100;
const KINDS = {
  "": "All kinds",
  prompt: "Prompts",
  read: "Reading",
  edit: "Edits",
  command: "Commands",
  web: "Web",
  other: "Other tools",
  agent: "Agents",
  failure: "Failures",
};

/** The oldest first: those that came live, after what the history has from before them. */
export function eventsSoFar(building = "") {
  const { reel, state } = store;
  const isWanted = (/** @type {Deed} */ deed) => !building || deed.building === building;
  if (reel) return reel.past().filter(isWanted);
  const answer = /** @type {{events: Deed[]} | undefined} */ (
    asked(address("events", { building, limit: "300" }), 120).value
  );
  const liveFrom = new Map(state.events.toReversed().map((deed) => [deed.session_id, secondsOf(deed.time) - 1]));
  const ids = new Set(state.events.map((deed) => deed.id));
  const earlier =
    answer?.events.filter(
      (deed) => !ids.has(deed.id) && secondsOf(deed.time) < (liveFrom.get(deed.session_id) ?? 1e12),
    ) ?? [];
  return [...earlier, ...state.events.filter(isWanted)].sort(
    (one, other) => secondsOf(one.time) - secondsOf(other.time),
  );
}

/** @param {Partial<typeof store.filter>} choices */
const filter = (choices) => choose({ filter: { ...store.filter, ...choices } });

/** @param {string} label @param {"kind" | "inhabitant"} name @param {Record<string, string>} options */
function chooser(label, name, options) {
  const value = store.filter[name];
  return h(
    "select",
    {
      "aria-label": label,
      "data-value": value,
      onchange: (/** @type {Event} */ event) => filter({ [name]: typed(event) }),
    },
    Object.entries({ [value]: "One who has left", ...options }).map(([key, text]) =>
      h("option", { value: key, selected: key === value }, text),
    ),
  );
}

/** @param {Found} found */
const results = ({ results: all, has_more }) => [
  note(
    all.length
      ? `${has_more ? "The latest " : ""}${all.length} found. Each opens the replay at its moment.`
      : "Nothing matches.",
  ),
  all.map((each) => {
    const at = secondsOf(each.time);
    return h(
      "button.result",
      { "--color": colorOf(each.project), onclick: () => replay(dayOf(at), each) },
      h("small", null, h("b", null, projectName(each.project)), ` ${dayName(dayOf(at))} ${clock(at)}`),
      h("span", null, each.text),
    );
  }),
];

function latest() {
  const { inhabitant, kind } = store.filter;
  const names = moment().inhabitants.map((who) => [
    who.id,
    `${who.type ? `${projectName(who.project)} › ` : ""}${nameOf(who)} ${who.type ? "" : who.id.slice(0, 4)}`,
  ]);
  const deeds = eventsSoFar().filter(
    (deed) => ["", deed.inhabitant, deed.session_id].includes(inhabitant) && ["", deed.kind].includes(kind),
  );
  return [
    h(
      ".buttons",
      null,
      chooser("Whose", "inhabitant", { "": "Everyone", ...Object.fromEntries(names) }),
      chooser("Kind", "kind", KINDS),
    ),
    deeds.length
      ? deeds
          .slice(-SHOWN)
          .reverse()
          .map((deed) => deedRow(deed))
      : note("No events of these."),
  ];
}

export function events() {
  const { search } = store.filter;
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    filter({ search: String(new FormData(/** @type {HTMLFormElement} */ (event.target)).get("q")).trim() });
  };
  const oninput = (/** @type {Event} */ event) => typed(event) || filter({ search: "" });
  return [
    h(
      "form.buttons",
      { role: "search", onsubmit },
      h("input", {
        type: "search",
        name: "q",
        value: search,
        maxlength: 400,
        placeholder: "A file, command or error",
        "aria-label": "Search the history",
        oninput,
      }),
      h("button", null, "Search"),
    ),
    search
      ? [
          button("← Latest events", () => filter({ search: "" })),
          once(asked(address("search", { q: search }), 20), results),
        ]
      : latest(),
  ];
}
