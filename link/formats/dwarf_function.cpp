#include "link/formats/dwarf_function.h"

#include <algorithm>
#include <vector>

namespace goral::link::dwarf {
namespace {

class EntryPacker {
 public:
  EntryPacker(Encoder& out, const ssa::Symbol& symbol)
      : out_(out),
        frame_(*symbol.frame),
        size_(static_cast<uint32_t>(symbol.size)),
        extents_(std::max<size_t>(frame_.inlined.size(), 1)) {}

  void Run() {
    FindExtents();
    out_.Number(kFunction);
    SmallVector<const ssa::DebugVariable*, 16> open;
    auto close_up_to = [&](uint32_t loc) {
      for (; !open.empty() && open.back()->end_loc <= loc; open.pop_back())
        EndScope(open.back()->first_loc, open.back()->end_loc);
    };
    std::string_view locations = frame_.locations;
    for (const ssa::DebugVariable& variable : frame_.variables) {
      std::string_view location = locations.substr(0, variable.location_size);
      locations.remove_prefix(location.size());
      close_up_to(variable.first_loc);
      if (variable.has_scope) {
        if (!StartScope(variable)) continue;
        open.push_back(&variable);
      }
      Variable(variable, location);
    }
    close_up_to(UINT32_MAX);
    EndScope(0, UINT32_MAX);
  }

 private:
  using InlineId = ssa::InlineId;
  using Bounds = SmallVector<uint32_t, 4>;  // Starts and ends in turn.

  // The code of an inlined call, with that of the calls inside it.
  struct CallExtent {
    Bounds bounds;
    std::vector<InlineId> inner;
  };

  void FindExtents() {
    const auto& ranges = frame_.loc_ranges;
    for (size_t i = 0; i < ranges.size(); ++i) {
      uint32_t start = ranges[i].pc;
      uint32_t end = i + 1 < ranges.size() ? ranges[i + 1].pc : size_;
      for (InlineId id = frame_.locs[ranges[i].loc].inlined; id != InlineId::kNone && start < end;) {
        InlineId outer = frame_.locs[frame_.inlined[id].call_site].inlined;
        Bounds& bounds = extents_[id].bounds;
        if (bounds.empty()) {
          extents_[outer].inner.push_back(id);
          out_.Number(kInlinedFunction);
          out_.Write(frame_.inlined[id].display_name);
        }
        bounds.empty() || bounds.back() != start ? bounds.push_back(start) : bounds.pop_back();
        bounds.push_back(end);
        id = outer;
      }
    }
  }

  void Ranges(const Bounds& bounds) {
    out_.Section([&] {
      for (uint32_t bound : bounds) out_.Number(bound);
    });
  }

  // Inlined code lies where its outermost call does.
  uint32_t OwnLoc(ssa::LocId loc) const {
    while (frame_.locs[loc].inlined != InlineId::kNone)
      loc = frame_.inlined[frame_.locs[loc].inlined].call_site;
    return Index(loc);
  }

  // Returns false if no code lies in the scope.
  bool StartScope(const ssa::DebugVariable& variable) {
    if (own_locs_.empty()) {
      for (const ssa::FrameInfo::LocRange& range : frame_.loc_ranges) own_locs_.push_back(OwnLoc(range.loc));
    }
    Bounds bounds;
    bool was_inside = false;
    for (size_t index = 0; index < own_locs_.size(); ++index) {
      bool is_inside = variable.first_loc <= own_locs_[index] && own_locs_[index] < variable.end_loc;
      if (std::exchange(was_inside, is_inside) == is_inside) continue;
      uint32_t pc = frame_.loc_ranges[index].pc;
      bounds.empty() || bounds.back() != pc ? bounds.push_back(pc) : bounds.pop_back();
    }
    if (was_inside) bounds.push_back(size_);
    if (bounds.empty()) return false;
    out_.Number(kScope);
    Ranges(bounds);
    return true;
  }

  // A call lies in the innermost scope that has its line. That is also the first to end.
  void EndScope(uint32_t first_loc, uint32_t end_loc) {
    std::erase_if(extents_[InlineId::kNone].inner, [&](InlineId id) {
      uint32_t site = Index(frame_.inlined[id].call_site);
      bool is_inside = first_loc <= site && site < end_loc;
      if (is_inside) Call(id);
      return is_inside;
    });
    out_.Number(kNoEntry);
  }

  void Call(InlineId id) {
    const ssa::Loc& site = frame_.locs[frame_.inlined[id].call_site];
    out_.Number(kInlinedCall);
    out_.Write(frame_.inlined[id].display_name);
    out_.Write(site.file);
    out_.Number(site.line);
    Ranges(extents_[id].bounds);
    for (InlineId inner : extents_[id].inner) Call(inner);
    out_.Number(kNoEntry);
  }

  void Variable(const ssa::DebugVariable& variable, std::string_view location) {
    Abbreviation parameter = variable.is_fixed  ? kParameter
                             : location.empty() ? kLostParameter
                                                : kMovingParameter;
    out_.Number(variable.is_parameter ? parameter : parameter + 1);
    out_.Write(variable.name);
    out_.Write(variable.type);
    out_.Number(frame_.locs[static_cast<ssa::LocId>(variable.first_loc)].line);
    out_.Bytes(location);
  }

  Encoder& out_;
  const ssa::FrameInfo& frame_;
  uint32_t size_;
  Store<InlineId, CallExtent> extents_;
  std::vector<uint32_t> own_locs_;  // For each range, once a scope needs them.
};

}  // namespace

void PackEntries(Encoder& out, const ssa::Symbol& symbol) { EntryPacker(out, symbol).Run(); }

void PackLines(Encoder& out, const ssa::FrameInfo& frame) {
  if (frame.loc_ranges.empty()) return;
  std::span<const ssa::FrameInfo::LocRange> ranges = frame.loc_ranges;
  ssa::Loc row = frame.locs[ranges[0].loc];
  uint32_t row_pc = ranges[0].pc;
  bool is_in_prologue = !frame.variables.empty() && row_pc < frame.body_pc;
  out.Number(!frame.variables.empty() && !is_in_prologue ? 1 : 0);
  out.Write(row.file);
  out.Number(row.line);
  out.Number(row_pc);
  std::string run;
  auto add_row = [&](ssa::Loc loc, uint32_t pc) {
    if (loc.file != row.file) {
      out.Bytes(run);
      run.clear();
      out.Write(loc.file);
    }
    PutRow(run, int64_t{loc.line} - row.line, pc - std::exchange(row_pc, pc));
    row = loc;
  };
  out.Section([&] {
    for (auto [pc, id] : ranges.subspan(1)) {
      const ssa::Loc& loc = frame.locs[id];
      bool starts_body = is_in_prologue && pc >= frame.body_pc;
      if (starts_body) {
        is_in_prologue = false;
        run.push_back(kSetPrologueEnd);
        if (pc > frame.body_pc) add_row(row, frame.body_pc);
      }
      if (starts_body || loc.file != row.file || loc.line != row.line || pc == 0) add_row(loc, pc);
    }
    out.Bytes(run);
  });
  out.Number(row.line);
  out.Number(row_pc);
}

}  // namespace goral::link::dwarf
