// The buildings, houses and doors as buttons over the picture, and the text on a room's board.

import { BOARD, DOOR } from "../art/rooms.js";
import { find, h, show } from "../dom.js";
import { eventsSoFar } from "../panel/events.js";
import { colorOf, street } from "../projects.js";
import { buildingOf, choose, moment, store } from "../store.js";
import { counted, deedWords, projectName } from "../words.js";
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
function goTo(room) {
  const left = store.room;
  choose({ room, chosen: null, house: "" });
  queueMicrotask(() => find(room ? "#controls button" : `[data-key=${left}]`).focus({ preventScroll: true }));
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
    const label = `House of ${projectName(project)}: ${counted(own.length, "session")}${own.some((who) => who.status === "waiting") ? ", waiting" : ""}`;
    const box = over({ ...houseAt(index), width: 50, height: 36 });
    return h(
      "button.place.house",
      {
        ...box,
        "--color": colorOf(project),
        "aria-label": label,
        title: project,
        "data-key": project,
        onclick: () => choose({ house: project, chosen: null }),
      },
      h("span.plate", null, projectName(project)),
    );
  });
  return [buildings, houses];
}

/** @param {string} id */
function indoors(id) {
  const deeds = eventsSoFar(id).filter((deed) => (id === "town_hall" ? deed.kind === "prompt" : deed.kind !== "wait"));
  const lines = deeds.slice(id === "town_hall" ? -1 : -5).map((deed) => {
    const words = {
      laboratory: `$ ${deed.text}`,
      square: `${projectName(deed.project)}: ${deed.agent ?? "the turn"} is done`,
      town_hall: deedWords(deed),
    }[id];
    return h(`p.${deed.kind}`, null, deed.kind === "failure" ? deedWords(deed) : (words ?? (deed.text || deed.tool)));
  });
  return [
    h(`.place.board.${id}`, over(BOARD), lines.length ? lines : h("p", null, "Nothing yet today.")),
    h("button.place", { ...over(DOOR), onclick: leaveRoom }, h("span.label", null, "Leave")),
  ];
}

export function showPlaces() {
  const { room } = store;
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
        ),
  );
  const weather = (isRaining(moment()) ? ", in the rain" : "") + (isCelebrating() ? ", with fireworks" : "");
  find("canvas").setAttribute("aria-label", (room ? `Inside: ${buildingOf(room)?.name}` : "The city") + weather);
}
