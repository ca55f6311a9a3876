// The buildings, houses and doors as buttons over the picture, and the text on a room's board.

import { BOARD, DOOR } from "../art/rooms.js";
import { find, focusNext, h, show } from "../dom.js";
import { eventsOf } from "../event-list.js";
import { colorOf, street } from "../projects.js";
import { buildingOf, choose, moment, openHouse, openTab, store } from "../store.js";
import { counted, eventWords, needsYou, projectName } from "../words.js";
import { camera, zoomBy } from "./camera.js";
import { isCelebrating, isRaining, smoking } from "./effects.js";
import { houseAt, PLOTS } from "./map.js";

/** @param {Point & {width: number, height: number}} box which stands on its point */
const over = ({ x, y, width, height }) => ({
  "--x": x - width / 2,
  "--y": y - height,
  "--width": width,
  "--height": height,
});

/** @param {string} room */
export function goTo(room) {
  const left = store.room;
  choose({ room, chosen: null, house: "" });
  focusNext(room ? ".view" : `.place[data-key=${left}]`);
}

export const leaveRoom = () => goTo("");

function outdoors() {
  const present = moment();
  const burning = smoking(present);
  const buildings = store.state.buildings.map(({ id, name, level }) => {
    const count = present.inhabitants.filter((who) => who.building === id).length;
    const label =
      `${name} ${"★".repeat(level)}`.trim() +
      (count ? ` · ${count} inside` : "") +
      (burning.has(id) ? " · smoking" : "");
    return h(
      "button.place",
      { ...over(PLOTS[id]), "data-key": id, onclick: () => goTo(id) },
      h("span.label", null, label),
    );
  });
  const houses = street.map((project, index) => {
    const own = present.inhabitants.filter((who) => who.project === project && who.building && !who.parent_id);
    const label = `House of ${projectName(project)}: ${counted(own.length, "session")}${own.some(needsYou) ? ", waiting" : ""}`;
    const box = over({ ...houseAt(index), width: 50, height: 36 });
    return h(
      "button.place.house",
      {
        ...box,
        "--color": colorOf(project),
        "aria-label": label,
        title: project,
        "data-key": project,
        onclick: () => openHouse(project),
      },
      h("span.plate", null, projectName(project)),
    );
  });
  return [buildings, houses];
}

/** @param {string} id */
function indoors(id) {
  const { events } = eventsOf({ building: id, kind: id === "town_hall" ? "prompt" : "" }, 60);
  const cityEvents = events.filter((cityEvent) => cityEvent.kind !== "wait");
  const lines = cityEvents.slice(id === "town_hall" ? -1 : -5).map((cityEvent) => {
    const words = {
      laboratory: `$ ${cityEvent.text}`,
      square: `${projectName(cityEvent.project)}: ${cityEvent.agent ?? "the turn"} is done`,
      town_hall: eventWords(cityEvent),
    }[id];
    return h(
      `p.${cityEvent.kind}`,
      null,
      cityEvent.kind === "failure" ? eventWords(cityEvent) : (words ?? (cityEvent.text || cityEvent.tool)),
    );
  });
  return [
    h(`.place.board.${id}`, over(BOARD), lines.length ? lines : h("p", null, "Nothing yet.")),
    h("button.place", { ...over(DOOR), onclick: leaveRoom }, h("span.label", null, "Leave")),
  ];
}

export function showPlaces() {
  const { room, state } = store;
  const homeless = state.projects.filter(({ project }) => !street.includes(project)).length;
  show(find("#places"), room ? indoors(room) : outdoors());
  show(
    find("#controls"),
    room
      ? h("button", { "data-key": "back", onclick: leaveRoom }, "← Back to the city")
      : h(
          ".group",
          null,
          h("button", { "aria-label": "Zoom out", "aria-disabled": !camera.zoom, onclick: () => zoomBy(-1) }, "−"),
          h("button", { "aria-label": "Zoom in", onclick: () => zoomBy(1) }, "+"),
          homeless > 0 && h("button", { onclick: () => openTab("today") }, counted(homeless, "more project")),
        ),
  );
  const weather = (isRaining(moment()) ? ", in the rain" : "") + (isCelebrating() ? ", with fireworks" : "");
  find("canvas").setAttribute("aria-label", (room ? `Inside: ${buildingOf(room)?.name}` : "The city") + weather);
}
