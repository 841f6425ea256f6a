// The client of the HTTP API. Paths are relative, so the console also works under a proxy's prefix.

import { askForKey, storedKey } from "./key.js";

const LONGEST_PAGE = 1000;

class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const get = (path, query) => json("GET", path, { query });
export const post = (path, body, options) => json("POST", path, { body, ...options });
export const put = (path, body, options) => json("PUT", path, { body, ...options });
export const remove = (path, query) => request("DELETE", path, { query });

/** The items of every page of a list. */
export async function all(path, query) {
  const items = [];
  let cursor = null;
  do {
    const page = await get(path, { ...query, limit: LONGEST_PAGE, cursor });
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}

/** Saves a file. A plain link could not carry the API key. */
export async function download(path, query) {
  const response = await request("GET", path, { query });
  const link = document.createElement("a");
  link.download = response.headers.get("Content-Disposition").match(/filename="(.+)"/)[1];
  const file = await response.blob().catch(() => {
    throw new ApiError(0, "The download broke off, as it does if the model is edited meanwhile. Try again.");
  });
  link.href = URL.createObjectURL(file);
  link.click();
  URL.revokeObjectURL(link.href);
}

/** The fields that have a value: the API takes a missing one as its default. */
export function given(fields) {
  return Object.entries(fields).filter(([, value]) => (value ?? "") !== "");
}

async function json(method, path, options) {
  return (await request(method, path, options)).json();
}

async function request(method, path, options) {
  for (;;) {
    const key = storedKey();
    const response = await send(method, path, key, options);
    if (response.ok) return response;
    const problem = await response.json().catch(() => ({})); // A proxy's error page is not JSON.
    const error = new ApiError(
      response.status,
      problem.detail ?? `The service answered ${response.status}. Try again.`,
    );
    // A read is forbidden only to a key that may do no more than classify.
    const needsKey = error.status === 401 || (error.status === 403 && method === "GET");
    if (!needsKey || (key === storedKey() && !(await askForKey(error)))) throw error;
  }
}

async function send(method, path, key, { query = {}, body, headers: extra } = {}) {
  const headers = new Headers(extra);
  if (key) headers.set("Authorization", `Bearer ${key}`);
  if (body?.constructor === Object) {
    headers.set("Content-Type", "application/json");
    body = JSON.stringify(body);
  }
  const parameters = given(query).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const search = String(new URLSearchParams(parameters));
  try {
    return await fetch(search ? `${path}?${search}` : path, { method, headers, body, cache: "no-store" });
  } catch {
    throw new ApiError(0, "The service cannot be reached. Check that it is running, then try again.");
  }
}
