// Keeps the files in the browser's storage, so that they outlast the page. If it cannot, leaving the page asks first.
import type { Files } from "./files.js";

const NAME = "drawknife-playground";

const database = new Promise<IDBDatabase>((resolve, reject) => {
  const request = indexedDB.open(NAME);
  request.onupgradeneeded = () => request.result.createObjectStore(NAME);
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

// Only one tab stores its files, or each would overwrite the other's. The wait lets the page before a reload go.
const alone = new Promise<boolean>((resolve, reject) => {
  const holdForever = () => new Promise(() => resolve(true));
  navigator.locks.request(NAME, { signal: AbortSignal.timeout(2000) }, holdForever).catch(reject);
}).catch(() => false);

async function transact<T>(mode: IDBTransactionMode, ask: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  const transaction = (await database).transaction(NAME, mode);
  const request = ask(transaction.objectStore(NAME));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

let unkept = false;
addEventListener("beforeunload", (event) => unkept && event.preventDefault());

export const restore = () => transact<Files | undefined>("readonly", (store) => store.get("files")).catch(() => undefined);

/** Says whether the files are now kept. */
export async function keep(files: Files): Promise<boolean> {
  unkept = true;
  if (await alone) unkept = await transact("readwrite", (store) => store.put(files, "files")).then(() => false, () => true);
  return !unkept;
}
