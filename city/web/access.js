// The page's right to ask. Its key stays in this origin's storage, which no other port can read.

const KEY = "page key";
const given = document.querySelector("meta[name=page-key]")?.getAttribute("content");
if (given) localStorage.setItem(KEY, given);

/** @type {Promise<string> | null} */
let token = null;

/** Whoever answers on this port gets only a signature of its own challenge, which opens no other run. */
async function signRun() {
  const { run } = await (await fetch("/api/run")).json();
  const bytes = new TextEncoder();
  const key = bytes.encode(localStorage.getItem(KEY) ?? "none");
  const signer = await crypto.subtle.importKey("raw", key, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signature = new Uint8Array(await crypto.subtle.sign("HMAC", signer, bytes.encode(run)));
  return [...signature].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** For when the server may be another one. */
export function forgetToken() {
  token = null;
}

/** @param {string} path @param {RequestInit} [options] */
export async function signedFetch(path, options) {
  token ??= signRun();
  try {
    const response = await fetch(path, { ...options, headers: { Authorization: `Bearer ${await token}` } });
    if (response.status === 401) forgetToken();
    return response;
  } catch (error) {
    forgetToken();
    throw error;
  }
}
