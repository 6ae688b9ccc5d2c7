// Counts the words of a file with the Go library: node host.mjs wordcount.wasm FILE
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const [modulePath, textPath] = process.argv.slice(2);
const wasi = new WASI({ version: "preview1" });
// Node 20 crashes in its fast calls once memory has grown. It makes none through a JavaScript function.
const system = {};
for (const name in wasi.wasiImport) system[name] = (...values) => wasi.wasiImport[name](...values);

const bytesAt = (address, size) => new Uint8Array(go.memory.buffer, address >>> 0, size);
const report = (address, size, count) => console.log(count, new TextDecoder().decode(bytesAt(address, size)));
const instance = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(modulePath)), {
  wasi_snapshot_preview1: system,
  host: { report },
});
const go = instance.exports;
wasi.initialize(instance);

const text = readFileSync(textPath);
const address = go.reserve(text.length);
bytesAt(address, text.length).set(text);
console.log(go.add(address, text.length), "different words; the most frequent:");
go.top(3);
