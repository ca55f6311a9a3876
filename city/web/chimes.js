// The sound and the browser's notification. Each is turned on or off, and the browser remembers.

import { changed } from "./store.js";
import { toast } from "./toasts.js";

/** @type {AudioContext | undefined} */
let audio;
/** @type {Map<string, Notification>} */
const notifications = new Map();

export const hasSound = () => localStorage.getItem("sound") !== "off";
export const notifies = () => localStorage.getItem("notify") === "on" && window.Notification?.permission === "granted";

/** A browser lets a page make a sound only once it has been touched. */
export function allowSound() {
  audio ??= new AudioContext();
}

/** @param {number[]} notes in hertz */
export function chime(notes) {
  if (!audio || !hasSound()) return;
  for (const [index, frequency] of notes.entries()) {
    const at = audio.currentTime + index * 0.12;
    const tone = new OscillatorNode(audio, { type: "triangle", frequency });
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0.15, at).exponentialRampToValueAtTime(0.001, at + 0.35);
    tone.connect(volume).connect(audio.destination);
    tone.start(at);
    tone.stop(at + 0.35);
  }
}

export function toggleSound() {
  localStorage.setItem("sound", hasSound() ? "off" : "on");
  chime([880]);
  changed();
}

export async function toggleNotifications() {
  const isWanted = !notifies();
  localStorage.setItem("notify", isWanted ? "on" : "off");
  if (isWanted && (await window.Notification?.requestPermission()) !== "granted") {
    toast({ icon: "failure", title: "No notifications", lines: ["The browser does not allow them for this page."] });
  }
  changed();
}

/** Only while the person is elsewhere. @type {(id: string, title: string, body: string, onclick: () => void, stays: boolean) => void} */
export function notify(id, title, body, onclick, stays) {
  if (!notifies() || (document.hasFocus() && !document.hidden)) return;
  const shown = new Notification(title, { body, tag: id, requireInteraction: stays });
  shown.onclick = () => {
    window.focus();
    onclick();
  };
  notifications.set(id, shown);
}

/** @param {string} id */
export function withdraw(id) {
  notifications.get(id)?.close();
  notifications.delete(id);
}
