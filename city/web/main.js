import { iconUrl } from "./art/icons.js";
import { banner } from "./banner.js";
import { allowSound } from "./chimes.js";
import { find, focusNext, moveFocus, show } from "./dom.js";
import { header } from "./header.js";
import { notePlace, startNavigation } from "./navigation.js";
import { tellNews } from "./news.js";
import { goBack, showPanel, TABS } from "./panel/panel.js";
import { settle } from "./projects.js";
import { playOrPause, replayBar } from "./replay.js";
import { panBy, zoomBy } from "./scene/camera.js";
import { showPlaces } from "./scene/places.js";
import { startStage } from "./scene/stage.js";
import { connect } from "./server.js";
import { changed, moment, openTab, store, watchers } from "./store.js";
import { toastViews } from "./toasts.js";

const RENDER_SHARE = 0.08;
/** A crowd's panel is slow to make, so it rests between two renders, unless the person acts. */
const rest = { until: 0, timer: 0 };

function render() {
  const began = performance.now();
  clearTimeout(rest.timer);
  if (document.hidden) return;
  if (began < rest.until) {
    rest.timer = setTimeout(render, rest.until - began);
    return;
  }
  settle(moment().inhabitants);
  show(find("#header"), header());
  show(find("#banner"), banner());
  document.body.classList.toggle("unknown", !store.state.buildings.length);
  document.body.classList.toggle("stale", store.lostAt > 0);
  show(find("#replay"), replayBar());
  show(find("#toasts"), toastViews());
  showPlaces();
  showPanel();
  moveFocus();
  rest.until = began + Math.min(400, (performance.now() - began) / RENDER_SHARE);
}

/** In a replay, Space presses no button. @param {KeyboardEvent} event */
const pauses = ({ key, target }) =>
  key === " " && store.reel && !(/** @type {HTMLElement} */ (target).matches("input:not([type=range])"));

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const tab = Object.keys(TABS)[Number(event.key) - 1];
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") goBack();
  else if (pauses(event)) playOrPause();
  else if (target.matches("input:not([type=range]), select") || (way && target.matches("input"))) return;
  else if (tab) {
    openTab(tab);
    focusNext(".view button, .view select", ".view");
  } else if (event.key === "/") {
    openTab("events");
    focusNext("input[type=search]");
  } else if (["+", "=", "-"].includes(event.key)) zoomBy(event.key === "-" ? -1 : 1);
  else if (way && !target.closest("#panel")) panBy(way[0] * 60, way[1] * 60);
  else return;
  event.preventDefault();
}

startNavigation();
find("link[rel=icon]").setAttribute("href", iconUrl("town_hall"));
watchers.push(tellNews, notePlace, render);
for (const kind of ["click", "keydown", "input", "change", "popstate"])
  addEventListener(kind, () => Object.assign(rest, { until: 0 }), true);
addEventListener("keydown", onKey);
addEventListener("keyup", (event) => pauses(event) && event.preventDefault());
addEventListener("click", allowSound, true);
addEventListener("keyup", () => navigator.userActivation?.hasBeenActive && allowSound());
document.addEventListener("visibilitychange", changed);
let ticks = 0;
setInterval(() => (++ticks % 4 === 0 || store.reel?.isPlaying) && changed(), 250); // For the timers.
startStage();
connect();
