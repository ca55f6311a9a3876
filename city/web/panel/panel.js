import { find, h, show } from "../dom.js";
import { leaveRoom } from "../scene/places.js";
import { buildingOf, choose, openTab, store } from "../store.js";
import { agents } from "./agents.js";
import { events } from "./events.js";
import { medals } from "./medals.js";
import { house, inside } from "./places.js";
import { profile } from "./profile.js";
import { report } from "./report.js";
import { today } from "./today.js";

/** @type {Record<string, () => Child>} */
export const TABS = { agents, events, today, report, medals };

export function goBack() {
  if (store.chosen) choose({ chosen: null });
  else if (store.house) choose({ house: "" });
  else if (store.room) leaveRoom();
}

/** Where the person was in the tab from which a detail was opened. */
let left = { tab: "", key: "", top: 0 };

export function showPanel() {
  const { tab, chosen, room, state } = store;
  const panel = find("#panel");
  const building = buildingOf(room);
  const detail = chosen?.id || store.house || room;
  const content = chosen
    ? profile(chosen)
    : store.house
      ? house(store.house)
      : building
        ? inside(building)
        : TABS[tab]();
  const hadFocus = panel.contains(document.activeElement);
  const [before, focused] = [find(".view"), /** @type {HTMLElement} */ (document.activeElement)];
  const [shown, key] = [before?.dataset.key, focused.dataset.key ?? ""];
  if (detail && shown === tab) left = { tab, key, top: before.scrollTop };
  show(panel, [
    h(
      "nav",
      null,
      Object.keys(TABS).map((name) =>
        h(
          "button",
          {
            "aria-current": name === tab && !detail,
            onclick: () => openTab(name),
          },
          name[0].toUpperCase() + name.slice(1),
        ),
      ),
    ),
    h(
      ".view",
      { "data-key": detail || tab, tabindex: -1 },
      state.problem && h("p.note.failure", { "data-key": "problem" }, state.problem),
      detail && h("button.plain.back", { "data-key": "back", onclick: goBack }, "← Back"),
      content,
    ),
  ]);
  if (!detail && shown !== tab && left.tab === tab) {
    find(".view").scrollTop = left.top;
    const key = `[data-key="${CSS.escape(left.key)}"]`;
    if (hadFocus) (find(`.view ${key}`) ?? find(`.place${key}`))?.focus({ preventScroll: true });
    left.tab = "";
  }
  if (hadFocus && document.activeElement === document.body) find(".view").focus({ preventScroll: true });
}
