#include "driver/report/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>

#include "driver/report/html.h"
#include "middle/opt/rule_trace.h"
#include "middle/ssa/target.h"
#include "middle/ssa/text.h"
#include "support/text.h"

namespace goral::driver {
namespace {

using ssa::BlockId;
using ssa::ValueId;

constexpr std::string_view kFrame =
#include "driver/report/page.inc"
    ;

// One function after one pass.
class PassWriter {
 public:
  PassWriter(const ssa::Func& func, std::span<const opt::RuleTrace::Use> uses) : func_(func) {
    for (const opt::RuleTrace::Use& use : uses) {
      std::string& rules = use.value != ValueId::kNone ? value_rules_[use.value] : block_rules_[use.block];
      std::string rule = fmt::format(" <cite>{}</cite>", EscapeHtml(use.rule));
      if (!rules.ends_with(rule)) rules += rule;
    }
  }

  std::string Rows() {
    std::string rows;
    for (BlockId block : func_.layout) rows += BlockRows(block);
    if (!value_rules_.empty()) rows += "<h3>Rewritten away</h3>\n";
    for (const auto& [id, rules] : value_rules_) {
      std::string fate = func_[id].op == ssa::Op::Copy ? " is now " + Ref(func_.SkipCopies(id)) : " is gone";
      rows += ValueRow(id, fate + rules);
    }
    return rows;
  }

 private:
  std::string Ref(ValueId id) const {
    if (func_[id].op == ssa::Op::Register) return fmt::format("%{}", func_[id].aux);
    return fmt::format("<a data-id=\"v{0}\">v{0}</a>", Index(id));
  }
  static std::string Ref(BlockId id) { return fmt::format("<a data-id=\"b{0}\">b{0}</a>", Index(id)); }

  std::string LineOf(ssa::LocId loc) const { return LineName(func_.locs[loc].file, func_.locs[loc].line); }

  std::string ValueRow(ValueId id, std::string_view rest) const {
    return Row(LineOf(func_[id].loc), fmt::format("  {}{}", Ref(id), rest),
               fmt::format("data-value=\"v{}\"", Index(id)));
  }

  // The text form between the value's name and its arguments.
  std::string Operation(ValueId id) const {
    constexpr size_t kLongest = 120;
    std::string text = ssa::ToText(func_, id);
    for (size_t count = func_[id].args.size(); count > 0; --count) text.resize(text.rfind(' '));
    text.erase(0, text.find(' '));
    return text.size() > kLongest ? text.substr(0, kLongest) + "…}" : text;
  }

  std::string Ending(const ssa::Block& block) const {
    auto kind = static_cast<size_t>(block.kind);
    constexpr size_t kGeneric = std::size(ssa::kBlockKindNames);
    std::string text =
        fmt::format("  <b>{}</b>", kind < kGeneric ? ssa::kBlockKindNames[kind]
                                                   : func_.target->block_kinds[kind - kGeneric]);
    if (block.aux != 0) text += fmt::format(" [{}]", block.aux);
    for (ValueId control : block.controls) text += " " + Ref(control);
    if (!block.succs.empty()) text += " →";
    for (ssa::Edge succ : block.succs) text += " " + Ref(succ.block);
    return text + (block.likely == 0 ? "" : block.likely > 0 ? " likely" : " unlikely");
  }

  std::string BlockRows(BlockId id) {
    const ssa::Block& block = func_[id];
    std::string succs;
    for (ssa::Edge succ : block.succs) succs += fmt::format(" b{}", Index(succ.block));
    std::string rows = fmt::format(R"(<div data-block="b{}" data-succs="{}"><div>{}:{})", Index(id),
                                   Trim(succs), Ref(id), block.preds.empty() ? "" : " ←");
    for (ssa::Edge pred : block.preds) rows += " " + Ref(pred.block);
    rows += "</div>\n";
    for (ValueId value : block.values) {
      std::string text = EscapeHtml(Operation(value));
      for (ValueId arg : func_[value].args) text += " " + Ref(arg);
      if (auto rules = value_rules_.extract(value)) text += rules.mapped();
      rows += ValueRow(value, text);
    }
    return rows + Row(LineOf(block.loc), Ending(block) + block_rules_[id]) + "</div>\n";
  }

  const ssa::Func& func_;
  std::map<ValueId, std::string> value_rules_;
  std::map<BlockId, std::string> block_rules_;
};

}  // namespace

Page::Page(const ssa::Func& func, const ssagen::Outline& outline)
    : symbol_(func.name),
      target_(*func.target),
      sources_(SourceRows(outline)),
      panes_(Pane("tokens", TokenRows(outline), false) + Pane("syntax tree", SyntaxRows(outline), false)) {}

std::function<void(std::string_view, const ssa::Func&)> Page::Recorder() {
  return [this, trace = std::make_shared<opt::RuleTrace>(symbol_)](std::string_view pass,
                                                                   const ssa::Func& func) {
    bool is_first = last_pass_.empty();
    std::string text = ssa::ToText(func);
    bool is_same = text == last_pass_;
    last_pass_ = std::move(text);
    panes_ += Pane(fmt::format("{}{}", pass, is_same ? " (no change)" : ""),
                   PassWriter(func, std::exchange(trace->uses, {})).Rows(), is_first || pass == "lower");
    for (const ssa::InlinedCall& call : func.inlined) {
      if (std::ranges::count(inlined_, call.display_name) == 0) inlined_.push_back(call.display_name);
    }
  };
}

void Page::AddAssembly(std::string_view listing) {
  std::string rows;
  for (std::string_view line : Split(listing, "\n")) {
    // An instruction is "\tOFFSET (FILE:LINE)\tTEXT", or on a stack machine just "\tTEXT".
    std::string_view place;
    std::string offset;
    if (CutPrefix(line, "\t") && line.find(")\t") != std::string_view::npos) {
      offset = fmt::format("<i>{}</i>  ", EscapeHtml(CutAt(line, " (")));
      place = CutAt(line, ")\t");
    }
    rows += Row(place, offset + EscapeHtml(line));
  }
  panes_ += Pane("assembly", rows, true);
}

void Page::AddSource(Name function, const ssagen::Outline& outline) {
  sources_ += fmt::format("<h3>Inlined: {}</h3>\n{}", EscapeHtml(function.text()), SourceRows(outline));
}

std::string Page::Html() const {
  std::string title = EscapeHtml(fmt::format("{} for {}/{}", symbol_.text(), target_.goos, target_.goarch));
  std::string_view rest = kFrame;
  std::string html;
  for (const std::string& filling : {title, title, Pane("source", sources_, true) + panes_}) {
    html += CutAt(rest, "<!-- fill -->");
    html += filling;
  }
  return html.append(rest);
}

}  // namespace goral::driver
