// Runs a wasip1 command under Node, with the arguments, environment, files and exit status passed through.
import { openSync, readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const args = process.argv.slice(1);
const wasi = new WASI({
  version: "preview1",
  args,
  env: { ...process.env, PWD: process.cwd() },
  preopens: { "/": "/" },
  returnOnExit: true,
});
// Node 20 crashes in its fast calls once memory has grown. It makes none through a JavaScript function.
const imports = {};
for (const name in wasi.wasiImport) imports[name] = (...values) => wasi.wasiImport[name](...values);
// Go asks for output that never blocks, and then fails on a full pipe instead of waiting.
imports.fd_fdstat_set_flags = (fd, flags) => (fd === 1 || fd === 2 ? 0 : wasi.wasiImport.fd_fdstat_set_flags(fd, flags));
// Node aborts if a descriptor of its own gets the number of a standard stream, so that number stays taken.
imports.fd_close = (fd) => {
  const errno = wasi.wasiImport.fd_close(fd);
  if (fd <= 2 && errno === 0) openSync("/dev/null");
  return errno;
};
const module = new WebAssembly.Module(readFileSync(args[0]));
process.exit(wasi.start(new WebAssembly.Instance(module, { wasi_snapshot_preview1: imports })));
