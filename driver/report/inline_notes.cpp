// The notes of -m on inlining and devirtualization.
#include <algorithm>

#include "driver/report/reports.h"
#include "frontend/ssagen/names.h"
#include "support/text.h"

namespace goral::driver {
namespace {

// A call that the compiler made, and the source does not show.
bool IsHelper(const ssa::Func& caller, Name callee) {
  std::string_view name = callee.text();
  if (caller.flags.in_runtime) return false;
  std::string_view package = ssagen::PrefixOfSymbol(name);
  return package.starts_with("internal/runtime/") ||
         (package == "runtime" && name[package.size() + 1] >= 'a');
}

// Whether the frame, or one that it is inlined in, is a helper's.
bool IsInHelper(const ssa::Func& func, ssa::InlineId id) {
  for (; id != ssa::InlineId::kNone; id = func.locs[func.inlined[id].call_site].inlined) {
    if (IsHelper(func, func.inlined[id].display_name)) return true;
  }
  return false;
}

// An itab's symbol spells a type and an interface, with a comma between them.
std::string_view TypeOfItab(Name itab) {
  std::string_view text = itab.text().substr(ssa::kItabPrefix.size());
  size_t end = 0;
  for (int depth = 0; end < text.size() && (text[end] != ',' || depth > 0); ++end)
    depth += text[end] == '[' || text[end] == '{' ? 1 : text[end] == ']' || text[end] == '}' ? -1 : 0;
  return text.substr(0, end);
}

std::string WhyNever(const Report& report, const ssa::Func& func) {
  const types::Func* declared =
      report.outline.function == syntax::NodeId::kNone ? report.outline.body->func : nullptr;
  if (declared != nullptr && declared->directives.noinline) return "marked go:noinline";
  if (declared != nullptr && declared->directives.uintptr_escapes)
    return "marked as having an escaping uintptr argument";
  if (func[ssa::BlockId::kEntry].kind == ssa::BlockKind::kRecover) return "unhandled op DEFER";
  if (func.flags.runs_once || func.name.text() == "main.main") return "it runs only once";
  return "it calls recover or needs a frame of its own";
}

void NoteOffer(const Report& report, const ssa::Func& func, const ipo::Summary& summary, int budget) {
  Diagnostics& out = report.all.diagnostics;
  Pos pos = report.outline.pos;
  std::string name = report.Shorten(func.name.text());
  if (report.flags.notes < 2) {
    if (summary.body != nullptr) out.Note(pos, "can inline {}", name);
  } else if (summary.body != nullptr) {
    out.Note(pos, "can inline {} with cost {}", name, summary.cost);
  } else if (budget > 0) {
    out.Note(pos, "cannot inline {}: function too complex: cost {} exceeds budget {}", name, summary.cost,
             budget);
  } else if (report.outline.body->func != nullptr || !func.flags.runs_once) {
    out.Note(pos, "cannot inline {}: {}", name, WhyNever(report, func));
  }
}

void NoteDirectCall(const Report& report, const ssa::Func& func, const ipo::InlineLog::Direct& call) {
  const Report::Subject* subject = report.all.FindSubject(func.locs[call.loc]);
  if (subject == nullptr) return;
  bool is_method = subject->kind == Report::Subject::Kind::kMethodCall;
  Pos pos = report.PosOf(func, call.loc);
  auto method = std::ranges::find(func.known_methods, call.function, &ssa::KnownMethod::function);
  if (call.is_guess) {
    report.all.diagnostics.Note(pos, "PGO devirtualizing {} call {} to {}",
                                is_method ? "interface" : "function", subject->text,
                                report.Shorten(call.function.text()));
  } else if (is_method && method != func.known_methods.end()) {
    report.all.diagnostics.Note(pos, "devirtualizing {} to {}", subject->text,
                                report.Shorten(TypeOfItab(method->itab)));
  }
}

}  // namespace

void NoteInlining(const Report& report, const ssa::Func& func, const ipo::Summary& summary, int budget,
                  const ipo::InlineLog& log) {
  if (report.flags.notes == 0) return;
  NoteOffer(report, func, summary, budget);
  for (const ipo::InlineLog::Direct& call : log.direct) NoteDirectCall(report, func, call);
  for (uint32_t index = 1; index < func.inlined.size(); ++index) {
    const ssa::InlinedCall& call = func.inlined[ssa::InlineId{index}];
    if (call.wrapper || IsInHelper(func, ssa::InlineId{index})) continue;
    report.all.diagnostics.Note(report.PosOf(func, call.call_site), "inlining call to {}",
                                report.Shorten(call.display_name.text()));
  }
  for (const ipo::InlineLog::Refusal& call : log.refusals) {
    if (report.flags.notes < 2 || IsHelper(func, call.display_name)) continue;
    report.all.diagnostics.Note(
        report.PosOf(func, call.loc), "cannot inline {} into {}: cost {} exceeds budget {} of this call",
        report.Shorten(call.display_name.text()), report.Shorten(func.name.text()), call.cost, call.budget);
  }
}

}  // namespace goral::driver
