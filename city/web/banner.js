// Says so, above the city, whenever the page does not show the present.

import { clock, dayName } from "./clock.js";
import { h } from "./dom.js";
import { store } from "./store.js";

function troubleWords() {
  const { trouble, lostAt, state } = store;
  const command = h("kbd", null, "cockpit city");
  if (trouble === "connecting") return "Connecting…";
  if (trouble === "locked")
    return [h("strong", null, "Locked. "), "Run ", command, ", and open the address it prints."];
  return [
    h("strong", null, "The server does not answer. "),
    state.buildings.length > 0 && `This is the city as it was at ${clock(lostAt)}. `,
    ["Run ", command, ", and the page goes on by itself."],
  ];
}

export function banner() {
  const { trouble, reel } = store;
  return [
    trouble && h(`p.${trouble}`, { role: "status", "data-key": "trouble" }, troubleWords()),
    reel && h("p.replaying", null, h("strong", null, "Replay"), ` of ${dayName(reel.day)}, at ${clock(reel.at)}`),
  ];
}

/** In a replay, it marks what does not follow the replay's moment. */
export const nowBadge = () => store.reel && h("span.now", null, "now");
