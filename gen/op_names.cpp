// Writes the header with the generic ops and their families. middle/ssa/ops.h explains those.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "gen/cpp_writer.h"
#include "gen/output.h"

namespace goral::gen {
namespace {

constexpr std::string_view kWidths[] = {"8", "16", "32", "64"};

struct FamilyRow {
  std::string name;
  std::array<std::array<std::string, std::size(kWidths)>, std::size(kWidths)> members;
};

// Takes the widths out of a name, and with two of them the `to` between. The rest of Cvt32Fto64 is CvtF, and
// that of Cvt32to64F is CvtToF.
std::string FamilyName(std::string_view op, std::vector<size_t>& widths) {
  constexpr std::string_view kDigits = "0123456789";
  std::string family;
  while (!op.empty()) {
    std::string_view part =
        op.substr(0, kDigits.find(op[0]) != std::string_view::npos ? op.find_first_not_of(kDigits)
                                                                   : op.find_first_of(kDigits));
    op.remove_prefix(part.size());
    if (const auto* width = std::ranges::find(kWidths, part); width != std::end(kWidths)) {
      widths.push_back(width - kWidths);
    } else if (!widths.empty() && part.ends_with("to")) {
      family.append(part.substr(0, part.size() - 2)).append(op.ends_with('F') ? "To" : "");
    } else {
      family += part;
    }
  }
  return family;
}

bool IsPure(const OpDecl& op) {
  return !op.builtin && op.feature.empty() && !op.results.empty() &&
         std::ranges::none_of(op.args, &Operand::IsMemory);
}

}  // namespace

std::string GenericOpsHeader(const Description& description) {
  std::string names;
  std::string families;
  std::string purities;
  std::vector<FamilyRow> rows;
  for (const OpDecl& op : description.ops) {
    if (op.kind != OpDecl::Kind::kValue) continue;
    std::vector<size_t> widths;
    std::string family = FamilyName(op.name, widths);
    auto row = std::ranges::find(rows, family, &FamilyRow::name);
    if (row == rows.end()) row = rows.insert(row, {family});
    if (!widths.empty()) row->members[widths.front()][widths.back()] = "Op::" + op.name;
    names += fmt::format("  {},\n", op.name);
    families += fmt::format("  Family::{},\n", family);
    purities += IsPure(op) ? "true, " : "false, ";
  }
  std::string family_names;
  std::string members;
  for (const FamilyRow& row : rows) {
    family_names += fmt::format("  {},\n", row.name);
    members += "  {";
    for (const auto& from : row.members) {
      members += "{";
      for (const std::string& member : from) members += member.empty() ? "Op{}, " : member + ", ";
      members += "}, ";
    }
    members += "},\n";
  }
  return Preamble(description, {}) + fmt::format(R"(#pragma once
#include <cstdint>
namespace goral::ssa {{
enum class Op : uint16_t {{
{}  kFirstTarget,
}};
enum class Family : uint8_t {{
{}}};
inline constexpr Family kFamilies[] = {{
{}}};
inline constexpr Op kMembers[][4][4] = {{
{}}};
inline constexpr bool kIsPure[] = {{{}}};
}}
)",
                                                 names, family_names, families, members, purities);
}

}  // namespace goral::gen
