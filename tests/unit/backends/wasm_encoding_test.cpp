// Checks each op of a stack machine: LLVM's assembler must make the same bytes of its text.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>

#include "backends/common/machine.h"
#include "backends/wasm/writer.h"
#include "support/files.h"
#include "tests/unit/backends/helpers.h"

namespace goral::backend::wasm {
namespace {

// The first and last number of each length of encoding.
std::vector<int64_t> Samples(std::string_view op) {
  if (op == "F32Const") return {std::bit_cast<int32_t>(1.5F)};
  if (op == "F64Const") return {std::bit_cast<int64_t>(1.5)};
  std::vector<int64_t> samples = {0};
  for (int bits = 6; bits < (op == "I64Const" ? 63 : 31); ++bits) {
    for (int64_t near : {-1, 0}) {
      samples.push_back((int64_t{1} << bits) + near);
      if (op.ends_with("Const")) samples.push_back(-(int64_t{1} << bits) + near);
    }
  }
  return samples;
}

std::string Assemble(const std::string& source) {
  std::string path = testing::TempDir() + fmt::format("wasm-encodings-{}.s", getpid());
  EXPECT_TRUE(WriteFile(path, "f:\n.functype f () -> ()\n" + source + "end_function\n"));
  std::string command =
      "llvm-mc-19 -triple=wasm32 -mattr=+sign-ext,+nontrapping-fptoint,+simd128 --no-type-check "
      "-show-encoding";
  EXPECT_EQ(std::system(fmt::format("{0} '{1}' -o '{1}.out'", command, path).c_str()), 0);
  std::string listing = ReadFile(path + ".out");
  RemoveTree(path);
  RemoveTree(path + ".out");
  std::string bytes;
  for (size_t at = 0; (at = listing.find("encoding: [", at)) != std::string::npos;) {
    for (at = listing.find('[', at); listing[at] != ']'; at += 5) {
      bytes += static_cast<char>(std::stoi(listing.substr(at + 1, 4), nullptr, 16));
    }
  }
  return bytes;
}

TEST(WasmEncoding, MatchesLlvm) {
  const Machine& machine =
      **std::ranges::find_if(AllMachines(), [](const Machine* each) { return !HasRegisters(*each); });
  Writer writer;
  writer.listing = true;
  for (size_t op = Index(ssa::Op::kFirstTarget); op < machine.target->ops.size(); ++op) {
    const ssa::OpInfo& info = machine.target->ops[op];
    // The link step supplies an address.
    if (info.name == "Address") continue;
    for (int64_t aux : info.has_aux ? Samples(info.name) : std::vector<int64_t>{0}) {
      machine.encoders->value(writer, static_cast<ssa::Op>(op), {.aux = aux});
    }
  }
  std::string source;
  for (const Assembler::Line& line : writer.lines) {
    source +=
        (line.text.ends_with(">") ? line.text.substr(0, line.text.find('<')) + "1.5" : line.text) + "\n";
  }
  std::string expected = Assemble(source);
  ASSERT_GT(writer.lines.size(), 1000);
  for (size_t index = 0; index < writer.lines.size(); ++index) {
    const Assembler::Line& line = writer.lines[index];
    size_t size =
        (index + 1 < writer.lines.size() ? writer.lines[index + 1].offset : writer.size()) - line.offset;
    ASSERT_EQ(writer.bytes().substr(line.offset, size), expected.substr(line.offset, size)) << line.text;
  }
}

}  // namespace
}  // namespace goral::backend::wasm
