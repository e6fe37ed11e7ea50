// Every request to the server. Each carries the key, if there is one.

const ROOT = "/api/v1";
const KEY = "softsense.key";
const UNREACHABLE = "The server does not answer. Check that it is running, and the network.";

export const session = {
  key: () => sessionStorage.getItem(KEY),
  setKey(key) {
    if (key) sessionStorage.setItem(KEY, key);
    else sessionStorage.removeItem(KEY);
    this.refusal = null;
    this.info = null;
  },
  refuse(reason) {
    if (this.refusal !== null) return;
    this.refusal = reason;
    this.onRefused();
  },
  /** Why a key is wanted, until a new one is given. */
  refusal: null,
  onRefused: null,
  info: null,
};

let clockSkew = 0;

/** The server's time, since the clock of a plant PC may be wrong. */
export const now = () => Date.now() + clockSkew;

/** A path in which each value stays one step, whatever it holds. */
export const path = (texts, ...values) => String.raw({ raw: texts }, ...values.map(encodeURIComponent));

export function queryString(query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, value]),
  );
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

const credentials = () => (session.key() ? { Authorization: `Bearer ${session.key()}` } : {});

function refusal(status, text) {
  let detail = `The server answered with status ${status}.`;
  try {
    detail = JSON.parse(text).detail ?? detail;
  } catch {
    // A proxy answers in its own form.
  }
  if (status === 401) session.refuse(detail);
  return Object.assign(new Error(detail), { status });
}

export async function request(url, { headers, ...options } = {}) {
  const response = await fetch(url, {
    cache: "no-store",
    headers: { ...headers, ...credentials() },
    ...options,
  }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (!response.ok) throw refusal(response.status, await response.text());
  // The header is cut to whole seconds and may be a second old, so a small difference is no skew.
  const skew = Date.parse(response.headers.get("date")) - Date.now();
  clockSkew = Math.abs(skew) > 3000 ? skew : 0;
  return response;
}

export async function get(route, query, signal) {
  return (await request(ROOT + route + queryString(query), { signal })).json();
}

export async function send(method, route, body, query) {
  const json = body && { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await request(ROOT + route + queryString(query), { method, ...json });
  return response.status === 204 ? null : response.json();
}

export async function all(route, signal) {
  const items = [];
  let cursor;
  do {
    const page = await get(route, { cursor, limit: 1000 }, signal);
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

/** Null in place of something that has been deleted. */
export function ifThere(answer) {
  return answer.catch((error) => {
    if (error.status !== 404) throw error;
    return null;
  });
}

/** Unlike fetch, XMLHttpRequest tells how much has been sent. */
export function upload(route, file, query, onProgress) {
  return new Promise((resolve, reject) => {
    const limit = session.info.max_upload_bytes;
    if (file.size > limit)
      throw new Error(`The file is over the limit of ${limit / 1e6} MB. Send it in parts.`);
    const [call, form] = [new XMLHttpRequest(), new FormData()];
    form.append("file", file);
    call.open("POST", ROOT + route + queryString(query));
    for (const header of Object.entries(credentials())) call.setRequestHeader(...header);
    call.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    call.onerror = () => reject(new Error(UNREACHABLE));
    call.onload = () =>
      call.status < 300 ? resolve(call.response) : reject(refusal(call.status, call.response));
    call.send(form);
  }).then(JSON.parse);
}

export async function fetchFile(route, query, fallbackName) {
  const response = await request(ROOT + route + queryString(query));
  const [, name] = /filename="(.+)"/.exec(response.headers.get("content-disposition")) ?? [];
  return new File([await response.blob()], name ?? fallbackName);
}

export function save(file) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A plain link could not carry the key. */
export const download = (...args) => fetchFile(...args).then(save);

let description;

/** The OpenAPI document, from which forms take their options. */
export async function openapi() {
  description ??= await (await request("/openapi.json")).json();
  return description;
}
