import { accessoryOf } from "../art/people.js";
import { clock, dayName, dayOf, secondsOf } from "../clock.js";
import { h } from "../dom.js";
import { locate } from "../scene/stage.js";
import { address, asked } from "../server.js";
import { buildingOf, choose, inhabitantOf, moment, openEvents, openProfile, store } from "../store.js";
import {
  callWords,
  dollars,
  duration,
  grouped,
  nameOf,
  needsAnswer,
  percent,
  shortId,
  tokens,
  took,
} from "../words.js";
import { cards, statusRows } from "./cards.js";
import { barChart } from "./charts.js";
import { longList } from "./lists.js";
import { act, alertCard, button, copy, eventRow, figures, once, openers, portrait, row, section } from "./parts.js";

/** An agent's cost and context are in its transcript alone. @param {Inhabitant} who @param {Profile} found @returns {Record<string, string>} */
function spending(who, found) {
  if (store.reel) return {};
  const isListed = who.type && store.state.everyone.some((each) => each.id === who.session_id);
  const answer = isListed && asked(address("agents", { id: who.session_id }), who.building ? 15 : 300).value;
  const own = answer ? /** @type {Agents} */ (answer).agents.find((each) => each.inhabitant === who.id) : null;
  const { cost_usd, context_tokens } = own ?? who;
  const share = who.context_percent == null ? "" : ` · ${percent(who.context_percent)}`;
  return {
    Cost: dollars(cost_usd ?? found.cost_usd),
    Context: context_tokens == null ? "–" : tokens(context_tokens) + share,
  };
}

/** @param {Inhabitant} who */
function nickname({ id, session_id, nickname: name }) {
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    act("nickname", {
      session_id,
      nickname: String(new FormData(/** @type {HTMLFormElement} */ (event.target)).get("nickname")),
    });
  };
  return h(
    "form.buttons",
    { "data-key": id, onsubmit },
    h("input", {
      name: "nickname",
      value: name,
      maxlength: 40,
      placeholder: "Nickname",
      "aria-label": "Nickname",
      autocomplete: "off",
    }),
    h("button", null, "Rename"),
  );
}

/** @param {Inhabitant} who @param {Profile} found */
function details(who, found) {
  const agents = found.agents
    .map(({ id, type }) => inhabitantOf(id, who.project, type))
    .sort((one, other) => Number(!one.building) - Number(!other.building));
  const timed = found.tools
    .filter((each) => each.duration_s)
    .sort((one, other) => (other.duration_s ?? 0) - (one.duration_s ?? 0));
  const startedAt = secondsOf(found.started_at);
  return [
    figures({
      Actions: grouped(found.actions),
      Failures: found.failures,
      Prompts: found.prompts,
      "Waited for you": duration(found.waited_s),
      ...spending(who, found),
    }),
    section("Last prompt", found.prompt && h("blockquote", null, found.prompt)),
    section(
      "Subagents",
      longList(`agents ${who.id}`, cards(agents, who.id), (card) => card),
    ),
    barChart(
      "Tools",
      ["Tool", "Calls"],
      found.tools.map(({ tool, count }) => ({ label: tool, value: count, texts: [grouped(count)] })),
    ),
    barChart(
      "Time by tool",
      ["Tool", "Time"],
      timed.map(({ tool, duration_s }) => ({ label: tool, value: duration_s ?? 0, texts: [took(duration_s ?? 0)] })),
    ),
    section(
      `Slowest: the top ${found.slowest.length}`,
      found.slowest.map((cityEvent) => row(callWords(cityEvent), took(cityEvent.duration_s ?? 0))),
    ),
    section(
      `Files: the latest ${found.files.length}`,
      found.files.map(({ path, kind }) => row(path, kind === "edit" ? "edited" : "read")),
    ),
    section(
      found.events > found.timeline.length
        ? `Events: the latest ${found.timeline.length} of ${grouped(found.events)}`
        : "Events",
      found.timeline.map((cityEvent) => eventRow(cityEvent, false)),
    ),
    section("About", [
      row("Session", shortId(who.session_id)),
      who.client && row("Client", who.client),
      startedAt > 0 && row("Began", `${dayName(dayOf(startedAt))} ${clock(startedAt)}`),
      who.branch && row("Branch", who.branch),
      who.type && row("Carries", accessoryOf(who.type)),
    ]),
  ];
}

/** @param {Inhabitant} chosen */
export function profile(chosen) {
  const { reel, state } = store;
  const who = inhabitantOf(chosen.id, chosen.project, chosen.type);
  const { at } = moment();
  const until = reel ? new Date(at * 1000 + 1).toISOString() : "";
  const answer = asked(
    address("profile", { id: who.id, until }),
    reel ? 3600 : who.building ? 2 : 30,
    `${who.id} ${reel?.day}`,
  );
  const isKnown = !reel && !who.type && state.inhabitants.some((each) => each.id === who.id);
  const alerts = reel ? [] : state.alerts.filter((alert) => [alert.inhabitant, alert.session_id].includes(who.id));
  const { command, parent_id, session_id } = who;
  const { title, timeline } = /** @type {Partial<Profile>} */ (answer.value ?? {});
  const day = timeline?.length && !who.building ? dayOf(secondsOf(timeline[0].time)) : "";
  return [
    h(
      ".heading",
      null,
      portrait(who),
      h("h2", null, nameOf(who)),
      h("p", null, [title, who.building && buildingOf(who.building)?.name].filter(Boolean).join(" · ")),
    ),
    who.task && h("p", null, who.task),
    statusRows(who),
    h("p.note", null, who.project),
    alerts.map(alertCard),
    command &&
      h(
        ".alert",
        null,
        h("kbd", null, command),
        " ",
        button("Copy", () => copy(command)),
      ),
    h(
      ".buttons",
      { "data-key": "buttons" },
      !alerts.some(needsAnswer) && openers(who),
      who.building && button("Locate", () => locate(who.id)),
      parent_id &&
        button("Parent", () =>
          openProfile(
            moment().inhabitants.find((each) => each.id === parent_id) ?? inhabitantOf(session_id, who.project),
          ),
        ),
      button("Its events", () => openEvents({ day, whose: who.id })),
      isKnown &&
        !["waiting", "held"].includes(who.status) &&
        button("Forget", () => act("forget", { session_id }).then(() => choose({ chosen: null }))),
    ),
    isKnown && nickname(who),
    once(answer, (/** @type {Profile} */ found) => details(who, found)),
  ];
}
