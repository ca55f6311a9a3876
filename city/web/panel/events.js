import { clock, dayName, dayOf, secondsOf, today } from "../clock.js";
import { chooser, h, typed } from "../dom.js";
import { eventsOf } from "../event-list.js";
import { colorOf } from "../projects.js";
import { dayChooser, replay } from "../replay.js";
import { address, asked } from "../server.js";
import { choose, store } from "../store.js";
import { projectName, shortId } from "../words.js";
import { moreButton, shownOf } from "./lists.js";
import { button, eventRow, failureNote, note, once } from "./parts.js";

const KINDS = {
  "": "All kinds",
  prompt: "Prompts",
  read: "Reading",
  edit: "Edits",
  command: "Commands",
  web: "Web",
  other: "Other tools",
  agent: "Agents",
  wait: "Waits",
  failure: "Failures",
};

/** @param {Partial<EventFilter>} choices */
const filter = (choices) => choose({ filter: { ...store.filter, ...choices } });

/** Only ever added to, so that a list that is open keeps its order. */
let offered = { day: "", names: new Map([["", "Everyone"]]) };

/** The day's projects, sessions and agents. @param {string} day @param {CityEvent[]} firsts */
function whoseOptions(day, firsts) {
  if (offered.day !== day) offered = { day, names: new Map([["", "Everyone"]]) };
  const { names } = offered;
  /** What is new goes to the end, by project and session. @param {CityEvent} each */
  const order = (each) => `${each.project} ${firsts.find((one) => one.session_id === each.session_id)?.time}`;
  const fresh = firsts.filter((each) => !names.has(each.inhabitant));
  for (const each of fresh.sort((one, other) => order(one).localeCompare(order(other)))) {
    const { inhabitant, session_id, project, agent, time, kind, text } = each;
    if (names.has(inhabitant)) continue;
    const nickname = store.state.everyone.find(({ id }) => id === session_id)?.nickname;
    const session = nickname ?? `${projectName(project)} ${shortId(session_id).slice(0, 4)}`;
    if (project) names.set(project, `All of ${projectName(project)}`);
    const task = kind === "prompt" ? `: ${[...text].slice(0, 30).join("")}${[...text].length > 30 ? "…" : ""}` : "";
    names.set(inhabitant, `${session}${inhabitant === session_id ? task : ` › ${agent}`}, ${clock(secondsOf(time))}`);
  }
  const { whose } = store.filter;
  return names.has(whose) ? names : [...names, [whose, whose.startsWith("/") ? projectName(whose) : shortId(whose)]];
}

/**
 * The latest first, with a button for older ones.
 * @param {import("../event-list.js").Wanted} wanted @param {string} ifNone
 */
export function eventList(wanted, ifNone) {
  const key = JSON.stringify(wanted);
  const { events: found, total, firsts, error, isComplete } = eventsOf(wanted, shownOf(key, 100));
  const rows = [
    failureNote(error),
    found.toReversed().map((cityEvent) => eventRow(cityEvent)),
    isComplete ? (total ? moreButton(key, found.length, total) : note(ifNone)) : !error && note("Reading the history…"),
  ];
  return { rows, firsts };
}

/** @param {Found} found */
const results = ({ results: all, has_more, searched }) => [
  note(
    all.length
      ? `${has_more ? `The latest ${all.length}; add a word to find older ones` : `${all.length} found`}. Each opens the replay at its moment.`
      : `Nothing matches. ${searched}`,
  ),
  all.map((each) => {
    const at = secondsOf(each.time);
    return h(
      "button.result",
      { "--color": colorOf(each.project), onclick: () => replay(dayOf(at), each) },
      h("small", null, h("b", null, projectName(each.project)), ` ${dayName(dayOf(at))} ${clock(at)}`),
      h("span", null, ["prompt", "reply"].includes(each.kind) && h("b", null, `${each.who}: `), each.text),
    );
  }),
];

function latest() {
  const { reel, state } = store;
  const { whose, kind } = store.filter;
  const day = reel?.day ?? (store.filter.day || today());
  const when = reel ? "so far" : day === today() ? "today" : `on ${dayName(day)}`;
  const isNew = !state.days.length && !state.everyone.length;
  const ifNone = isNew
    ? "No events yet. Start a session, and what it does shows here."
    : `No ${whose || kind ? "such " : ""}events ${when}.`;
  const { rows, firsts } = eventList({ day, whose, kind }, ifNone);
  return [
    h(
      ".buttons",
      { "data-key": "filters" },
      !reel && dayChooser(day, (chosen) => filter({ day: chosen === today() ? "" : chosen })),
      chooser("Whose", whose, whoseOptions(day, firsts), (chosen) => filter({ whose: chosen })),
      chooser("Kind", kind, Object.entries(KINDS), (chosen) => filter({ kind: chosen })),
    ),
    rows,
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
        placeholder: "Words, a file or a command",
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
