#include "link/function_record.h"

#include <algorithm>

#include "link/frame_maps.h"
#include "link/pc_table.h"
#include "support/text.h"

namespace goral::link {
namespace {

using ssa::FrameInfo;
using ssa::Symbol;

enum FuncFlag : uint32_t {
  kTopFrame = 1,
  kWrapper = 2,
  kInterruptible = 4,
  kSigpanic = 8,
  kReflectStub = 16,
  kPure = 32,
  kUnbound = 64,
  kAssembly = 128
};

bool IsOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

// From tracebacks, unless they are to show the runtime's insides.
bool IsHidden(std::string_view name) {
  if (!CutPrefix(name, "runtime.") || name == "gopanic") return false;
  CutPrefix(name, "(*");
  return !name.empty() && name[0] >= 'a' && name[0] <= 'z' && name.find('/') == std::string_view::npos;
}

uint32_t FlagsOf(const Symbol& symbol, const ssa::Target& target) {
  std::string_view name = symbol.name.text();
  ssa::FuncFlags own = symbol.frame->flags;
  // The wrappers of the runtime's methods have no source, and so only their symbols tell.
  bool interruptible =
      !own.nosplit && !own.assembly && !own.in_runtime && ssa::PrefixOfSymbol(name) != "runtime";
  uint32_t flags = 0;
  if (own.topframe) flags |= kTopFrame;
  if (own.wrapper) flags |= kWrapper;
  if (own.assembly) flags |= kAssembly;
  if (interruptible) flags |= kInterruptible;
  if (own.pure && !interruptible) flags |= kPure;
  if (own.unbound) flags |= kUnbound;
  if (name == "runtime.sigpanic" && !target.checks_nil) flags |= kSigpanic;
  if (IsOneOf(name, {"reflect.makeFuncStub", "reflect.methodValueCall"})) flags |= kReflectStub;
  return flags;
}

class PositionPacker {
 public:
  PositionPacker(Encoder& out, const FrameInfo& frame)
      : out_(out), frame_(frame), numbers_(frame.inlined.size()) {}

  void Run(ssa::Loc last, PcTable& lines) {
    lines.Start(last.line);
    uint32_t innermost = 0;
    for (size_t at = 0; at < frame_.loc_ranges.size(); ++at) {
      auto [pc, id] = frame_.loc_ranges[at];
      // Of two that start together the later stands.
      if (at + 1 < frame_.loc_ranges.size() && frame_.loc_ranges[at + 1].pc == pc) continue;
      // The calls inlined in the runtime's compact functions are not listed.
      while (frame_.flags.compact && frame_.flags.in_runtime &&
             frame_.locs[id].inlined != ssa::InlineId::kNone)
        id = frame_.inlined[frame_.locs[id].inlined].call_site;
      const ssa::Loc& loc = frame_.locs[id];
      if (loc.file != last.file) {
        Start(PositionStep::kFile);
        out_.Number(pc);
        out_.Write(loc.file);
      }
      lines.Set(pc, loc.line);
      if (uint32_t call = NumberOf(loc.inlined); call != std::exchange(innermost, call)) {
        Start(PositionStep::kInnermost);
        out_.Number(pc);
        out_.Number(call);
      }
      last = loc;
    }
  }

 private:
  void Start(PositionStep step) { out_.Number(static_cast<uint64_t>(step)); }

  // Writes an inlined call, after those that it lies in, when it is first needed.
  uint32_t NumberOf(ssa::InlineId id) {
    if (id == ssa::InlineId::kNone) return 0;
    if (numbers_[id] != 0) return numbers_[id];
    const ssa::InlinedCall& call = frame_.inlined[id];
    const ssa::Loc& site = frame_.locs[call.call_site];
    uint32_t outer = NumberOf(site.inlined);
    Start(PositionStep::kCall);
    out_.Write(call.display_name);
    out_.Number(call.start_line << 1 | (call.wrapper ? 1 : 0));
    out_.Write(site.file);
    out_.Number(site.line);
    out_.Number(outer);
    return numbers_[id] = ++count_;
  }

  Encoder& out_;
  const FrameInfo& frame_;
  Store<ssa::InlineId, uint32_t> numbers_;
  uint32_t count_ = 0;
};

}  // namespace

void PackRecord(Encoder& out, const Symbol& symbol, const ssa::Target& target) {
  const FrameInfo& frame = *symbol.frame;
  ssa::Loc start = frame.locs.size() == 0 ? ssa::Loc() : frame.locs[ssa::LocId::kFunc];
  for (uint32_t field : {FlagsOf(symbol, target), frame.recover_pc, start.line}) out.Number(field);
  out.Write(start.file);
  PcTable lines;
  out.Section([&] { PositionPacker(out, frame).Run(start, lines); });
  bool shows_arguments = !frame.arguments.empty() && !IsHidden(frame.display_name.text());
  out.Bytes(shows_arguments ? ListArguments(frame) : "");
  out.Bytes(lines.Finish(static_cast<uint32_t>(symbol.size)));
  std::string bytes;
  AppendFrameMaps(bytes, target, frame);
  out.Bytes(bytes);
  bytes.clear();
  if (shows_arguments) AppendLostArguments(bytes, frame);
  out.Bytes(bytes);
}

}  // namespace goral::link
