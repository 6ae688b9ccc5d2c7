// Runs trials on a stack machine: each is a function of a module, which Node calls.
#include <fmt/core.h>

#include "backends/wasm/writer.h"
#include "support/files.h"
#include "tests/unit/backends/helpers.h"
#include "tests/unit/backends/trials.h"

namespace goral::backend {
namespace {

constexpr std::string_view kHost = R"(
const fs = require("fs");
const [size, trappedAt] = process.argv.slice(2).map(Number);
const data = fs.readFileSync("data");
const memory = new WebAssembly.Memory({initial: 1 + (data.length >> 16)});
const bytes = new Uint8Array(memory.buffer, 0, data.length);
bytes.set(data);
const {exports: trials} = new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync("module")), {"": {"": memory}});
for (const index in trials) {
  try { trials[index](); } catch { bytes[index * size + trappedAt] = 1; }
}
fs.writeFileSync("out", bytes);
)";

std::string BodyOf(const Machine& machine, const Trial& trial, uint32_t record, ssa::Symbol& data) {
  const Step& step = trial.steps[0];
  const gen::OpDecl& op = *step.op;
  bool is_branch = op.kind == gen::OpDecl::Kind::kBlock;
  ssa::Ty result = is_branch ? ssa::Ty::kI32 : TyOf(op.results[0]);
  wasm::Writer code;
  code.Unsigned(0);  // No locals.
  if (result != ssa::Ty::kMem) code.Const(wasm::kI32, 0);
  for (int at = kWindowAt; at < kRecordSize; at += 8)
    data.PutInteger(*machine.target, record + at, 8, trial.filler);
  for (uint32_t index = 0; index < op.args.size() && !op.args[index].IsMemory(); ++index) {
    const Input& input = step.args[index];
    uint32_t at = record + index * kInputSize;
    int64_t shift = input.kind == Input::Kind::kWindow ? record - kRecordAddress : 0;
    data.PutInteger(*machine.target, at, 8, input.low + shift);
    data.PutInteger(*machine.target, at + 8, 8, input.high);
    code.Const(wasm::kI32, 0);
    code.Load(wasm::TypeOf(TyOf(op.args[index])), at);
  }
  if (is_branch) {
    code.Op(wasm::kIsZero);
    code.Op(wasm::kIsZero);
  } else {
    machine.encoders->value(code, static_cast<ssa::Op>(op.number), {.aux = Pack(step)});
  }
  if (result != ssa::Ty::kMem) code.Store(wasm::TypeOf(result), record + kResultAt);
  code.Op(wasm::kEnd);
  return std::string(code.bytes());
}

}  // namespace

std::string ExecuteModule(const Machine& machine, const std::vector<Trial>& trials) {
  using namespace std::string_literals;
  ssa::Symbol data;
  wasm::Writer types;
  wasm::Writer exports;
  wasm::Writer bodies;
  for (wasm::Writer* section : {&types, &exports, &bodies}) section->Unsigned(trials.size());
  for (uint32_t index = 0; index < trials.size(); ++index) {
    types.Unsigned(0);
    exports.Counted(std::to_string(index));
    exports.Unsigned(0);
    exports.Unsigned(index);
    bodies.Counted(BodyOf(machine, trials[index], index * kRecordSize, data));
  }
  // By the ids of sections. The one type takes and gives nothing, and the one import is a memory.
  const std::pair<int, std::string> sections[] = {{1, "\1\x60\0\0"s},
                                                  {2, "\1\0\0\2\0\1"s},
                                                  {3, std::string(types.bytes())},
                                                  {7, std::string(exports.bytes())},
                                                  {10, std::string(bodies.bytes())}};
  wasm::Writer module;
  for (const auto& [id, contents] : sections) {
    module.Unsigned(id);
    module.Counted(contents);
  }
  TemporaryFolder folder;
  EXPECT_TRUE(WriteFile(folder.path + "/module", "\0asm\1\0\0\0"s + std::string(module.bytes())) &&
              WriteFile(folder.path + "/data", data.bytes) && WriteFile(folder.path + "/host.js", kHost));
  setenv("GORAL_TEST_FOLDER", folder.path.c_str(), 1);
  EXPECT_EQ(
      std::system(
          fmt::format("cd \"$GORAL_TEST_FOLDER\" && node host.js {} {}", kRecordSize, kTrappedAt).c_str()),
      0);
  return ReadFile(folder.path + "/out");
}

}  // namespace goral::backend
