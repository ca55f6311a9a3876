// The browser's Back and Forward move between the places that were open: tabs, buildings, houses and profiles.

import { goLive } from "./replay.js";
import { choose, inhabitantOf, store } from "./store.js";

function place() {
  const { tab, room, house, chosen, reel } = store;
  return JSON.stringify({
    tab,
    room,
    house,
    isReplay: Boolean(reel),
    who: chosen && [chosen.id, chosen.project, chosen.type],
  });
}

export function notePlace() {
  if (place() !== history.state) history.pushState(place(), "");
}

export function startNavigation() {
  history.replaceState(place(), "", "/"); // The page has its key by now, and the address should be in no screenshot.
  addEventListener("popstate", ({ state }) => {
    const { who, isReplay, ...rest } = JSON.parse(state);
    if (store.reel && !isReplay) goLive();
    choose({ ...rest, chosen: who && inhabitantOf(who[0], who[1], who[2]) });
    history.replaceState(place(), ""); // A replay that has ended does not begin again.
  });
}
