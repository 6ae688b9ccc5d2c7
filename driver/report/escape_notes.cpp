// The notes of -m on allocations, parameters and captured variables.
#include <algorithm>
#include <set>

#include "driver/report/reports.h"
#include "middle/ipo/escape.h"

namespace goral::driver {
namespace {

using Holder = ipo::EscapePath::Holder;
using Subject = Report::Subject;
using Variable = ssagen::Outline::Variable;
using ssa::Op;
using ssa::ValueId;

// Null for the closure.
const Variable* OwnerOf(const std::vector<Variable>& variables, uint32_t part) {
  auto found = std::ranges::upper_bound(variables, part, {}, &Variable::end_part);
  return found == variables.end() ? nullptr : &*found;
}

bool IsAllocation(const ssa::Value& value) { return value.op == Op::Alloc || value.op == Op::AllocArray; }

class EscapeNotes {
 public:
  EscapeNotes(const Report& report, const ssa::Func& func, ipo::SummaryLookup lookup)
      : report_(report),
        outline_(report.outline),
        func_(func),
        out_(report.all.diagnostics),
        name_(report.Shorten(func.name.text())),
        escapes_(ipo::FindEscapes(func, lookup, report.flags.notes > 1 ? &paths_ : nullptr)) {}

  void Run() {
    NoteAllocations();
    for (const Variable& param : outline_.params) {
      if (param.has_pointers && !param.name.empty()) NoteParam(param);
    }
    if (report_.flags.notes < 2) return;
    for (const ipo::EscapePath& path : paths_) NotePath(path);
    for (const ssagen::Outline::Capture& capture : outline_.captures) {
      out_.Note(capture.var->pos, "{} capturing by {}: {} (addr={} assign={} width={})", name_,
                capture.by_reference ? "ref" : "value", capture.var->name.text(), capture.addressed,
                capture.reassigned, capture.size);
    }
  }

 private:
  struct Allocation {
    Pos pos;
    std::string text;
    bool is_variable;
    auto operator<=>(const Allocation&) const = default;
  };

  Allocation Describe(ValueId id) const {
    const ssa::Value& value = func_[id];
    const Subject* subject = report_.all.FindSubject(func_.locs[value.loc], value.sym);
    return {report_.PosOf(func_, value.loc), subject != nullptr ? subject->text : "{temp}",
            subject != nullptr && subject->kind == Subject::Kind::kVariable};
  }

  // One expression may allocate several times, and an allocation may be gone by now.
  void NoteAllocations() {
    std::set<Allocation> on_heap;
    for (ValueId id : escapes_.on_heap) {
      if (!IsAllocation(func_[id])) continue;
      const Allocation& allocation = *on_heap.insert(Describe(id)).first;
      if (allocation.is_variable) {
        out_.Note(allocation.pos, "moved to heap: {}", allocation.text);
      } else {
        out_.Note(allocation.pos, "{} escapes to heap", allocation.text);
      }
      if (report_.flags.notes > 1) NoteSize(id, allocation);
    }
    auto note_stays = [&](const Allocation& allocation) {
      if (!allocation.is_variable && allocation.text != "{temp}" && !on_heap.contains(allocation))
        out_.Note(allocation.pos, "{} does not escape", allocation.text);
    };
    for (const Subject& subject : outline_.subjects) {
      if (subject.kind == Subject::Kind::kExpression) note_stays({subject.pos, subject.text, false});
    }
    for (uint32_t index = 0; index < func_.locs.size(); ++index) {
      const ssa::Loc& loc = func_.locs[ssa::LocId{index}];
      const Subject* subject =
          loc.inlined != ssa::InlineId::kNone ? report_.all.FindAllocation(loc) : nullptr;
      if (subject != nullptr && subject->kind == Subject::Kind::kExpression)
        note_stays({report_.PosOf(func_, ssa::LocId{index}), subject->text, false});
    }
  }

  void NoteParam(const Variable& param) {
    std::map<const Variable*, int> derefs;  // By result, or null for the heap.
    for (const ipo::Leak& leak : escapes_.leaks) {
      if (OwnerOf(outline_.params, leak.param) != &param) continue;
      int& least =
          derefs.try_emplace(leak.sink < 0 ? nullptr : OwnerOf(outline_.results, leak.sink), leak.derefs)
              .first->second;
      least = std::min(least, leak.derefs);
    }
    if (derefs.empty()) out_.Note(param.pos, "{} does not escape", param.name);
    for (auto [result, level] : derefs) {
      if (result == nullptr) {
        out_.Note(param.pos, "leaking param{}: {}", level > 0 ? " content" : "", param.name);
      } else if (!derefs.contains(nullptr) || level < derefs[nullptr]) {
        out_.Note(param.pos, "leaking param: {} to result {} level={}", param.name, NameOfResult(result),
                  level);
      }
    }
  }

  std::string NameOfResult(const Variable* result) const {
    if (result == nullptr) return "{temp}";
    return result->name.empty() ? fmt::format("~r{}", result - outline_.results.data()) : result->name;
  }

  std::string NameOf(Holder holder) const {
    switch (holder.kind) {
      case Holder::Kind::kHeap: return "{heap}";
      case Holder::Kind::kResult: return NameOfResult(OwnerOf(outline_.results, holder.index));
      case Holder::Kind::kParam: {
        const Variable* param = OwnerOf(outline_.params, holder.index);
        return param != nullptr ? param->name : "{captured variable}";
      }
      case Holder::Kind::kAllocation: {
        Allocation allocation = Describe(ValueId{holder.index});
        return allocation.is_variable ? allocation.text : "{storage for " + allocation.text + "}";
      }
      default: return "{temp}";
    }
  }

  // What carries the pointer, and in brackets how.
  std::string CauseOf(const ipo::EscapePath::Step& step, const std::string& source) const {
    const ssa::Value& cause = func_[step.cause];
    if (step.cause == ValueId::kNone) return fmt::format("return {} (return)", source);
    if (IsAllocation(cause)) return fmt::format("{} (already on the heap)", Describe(step.cause).text);
    const ssa::Value& call = cause.op == Op::Result ? func_[cause.args[0]] : cause;
    if (call.op == Op::Call)
      return fmt::format("{}({}) (call parameter)", report_.Shorten(call.symbol().text()), source);
    if (call.op == Op::CallIndirect) {
      const Subject* subject = report_.all.FindSubject(func_.locs[call.loc]);
      return fmt::format("{}({}) (call parameter)", subject != nullptr ? subject->text : "{func}", source);
    }
    bool is_capture = cause.op == Op::Store &&
                      ipo::IsAllocated(func_, ssa::SplitAddress(func_, cause.args[0]).base, ssa::kClosure);
    return fmt::format("{} ({})", source,
                       is_capture               ? "captured by a closure"
                       : cause.op == Op::Escape ? "kept by the runtime"
                                                : "assign");
  }

  std::string Flow(Pos subject, std::string_view flow, std::string_view cause, Pos pos) const {
    return fmt::format("\n{0}:   flow: {1}:\n{0}:     from {2} at {3}", out_.Describe(subject), flow, cause,
                       out_.Describe(pos));
  }

  void NotePath(const ipo::EscapePath& path) {
    Holder origin = path.steps[0].from;
    Pos pos = Pos::kNone;
    std::string text;
    if (origin.kind == Holder::Kind::kAllocation) {
      Allocation allocation = Describe(ValueId{origin.index});
      pos = allocation.pos;
      text = fmt::format("{} escapes to heap in {}:", allocation.text, name_);
    } else if (const Variable* param =
                   origin.kind == Holder::Kind::kParam ? OwnerOf(outline_.params, origin.index) : nullptr) {
      pos = param->pos;
      text = fmt::format("parameter {} leaks to {} for {} with derefs={}:", param->name,
                         NameOf(path.steps.back().to), name_, path.derefs);
    } else {
      return;
    }
    for (const ipo::EscapePath::Step& step : path.steps) {
      std::string source = (step.derefs < 0 ? "&" : std::string(step.derefs, '*')) + NameOf(step.from);
      std::string cause = CauseOf(step, source);
      if (path.outlives_iteration && &step == &path.steps.back()) cause += " (outlives its iteration)";
      text += Flow(pos, NameOf(step.to) + " ← " + source, cause, report_.PosOf(func_, step.loc));
    }
    out_.Note(pos, "{}", text);
  }

  // For an allocation that no path explains.
  void NoteSize(ValueId id, const Allocation& allocation) {
    if (std::ranges::any_of(paths_, [&](const ipo::EscapePath& path) {
          return path.steps[0].from.kind == Holder::Kind::kAllocation &&
                 path.steps[0].from.index == Index(id);
        }))
      return;
    const ssa::Value& value = func_[id];
    std::string_view why = ipo::FitsFrame(func_, value) ? "in a loop that has several entries"
                           : value.op == Op::AllocArray && !ssa::IsIntConst(func_[value.args[0]].op)
                               ? "non-constant size"
                               : "too large for stack";
    out_.Note(allocation.pos, "{} escapes to heap in {}:{}", allocation.text, name_,
              Flow(allocation.pos, "{heap} ← &" + NameOf({Holder::Kind::kAllocation, Index(id)}),
                   fmt::format("{} ({})", allocation.text, why), allocation.pos));
  }

  const Report& report_;
  const ssagen::Outline& outline_;
  const ssa::Func& func_;
  Diagnostics& out_;
  std::string name_;
  std::vector<ipo::EscapePath> paths_;
  ipo::Escapes escapes_;
};

}  // namespace

void NoteEscapes(const Report& report, const ssa::Func& func, ipo::SummaryLookup lookup) {
  if (report.flags.notes > 0) EscapeNotes(report, func, lookup).Run();
}

}  // namespace goral::driver
