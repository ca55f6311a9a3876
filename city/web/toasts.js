import { iconUrl } from "./art/icons.js";
import { nowBadge } from "./banner.js";
import { h } from "./dom.js";
import { changed } from "./store.js";

/** @typedef {{icon: string, title: string, lines?: Child[], id?: string, isLive?: boolean, staysS?: number, onclick?: () => void}} Toast */
/** @type {Toast[]} */
let toasts = [];
const SHOWN = 2;

/** @param {(toast: Toast) => boolean} isOver */
export function dismiss(isOver) {
  if (!toasts.some(isOver)) return;
  toasts = toasts.filter((each) => !isOver(each));
  changed();
}

/** @param {Toast} given */
export function toast(given) {
  toasts = [...toasts, given];
  // A wait is the last to make room.
  if (toasts.length > SHOWN)
    toasts.splice(
      Math.max(
        0,
        toasts.slice(0, -1).findIndex((each) => each.icon !== "waiting"),
      ),
      1,
    );
  setTimeout(() => dismiss((each) => each === given), (given.staysS ?? 6) * 1000);
  changed();
}

export const toastViews = () =>
  toasts.map((each) => {
    const close = () => dismiss((other) => other === each);
    const onclick = () => {
      close();
      each.onclick?.();
    };
    return h(
      `.toast.${each.icon}`,
      { "data-key": each.id ?? each.title },
      h("img.icon", { src: iconUrl(each.icon), alt: "" }),
      h(
        "button.plain",
        { onclick },
        h("strong", null, each.isLive && nowBadge(), each.title),
        each.lines?.map((line) => h("span", null, line)),
      ),
      h("button.plain.close", { "aria-label": "Dismiss", onclick: close }, "×"),
    );
  });
