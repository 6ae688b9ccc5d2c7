// Values that are known before the program runs, and so become bytes and relocations.
//
// Assumes: nothing writes to the read-only copy from which a literal in a function is filled, or to its
//          boxes.
#pragma once

#include "frontend/ssagen/instance.h"

namespace goral::ssagen {

class StaticData {
 public:
  // Only code that runs once may have the variables behind &T{} and []T{} made in advance.
  StaticData(const Instance& instance, bool runs_once) : at_(instance), runs_once_(runs_once) {}

  // Whether the expression, assigned to this type, is static. A slice literal also serves as its array.
  bool Accepts(NodeId expression, const TypeInfo& type) const;
  void Write(NodeId expression, const TypeInfo& type, ssa::Symbol& data, int64_t offset) const;
  // A symbol of its own that holds the expression's value.
  Name SymbolFor(NodeId expression, const TypeInfo& type, ssa::Section section) const;
  // A read-only array of the expressions' values.
  Name TableFor(std::vector<NodeId> expressions, const TypeInfo& elem) const;

 private:
  NodeId SkipRetyping(NodeId expression) const;
  bool AcceptsLiteral(NodeId literal, const TypeInfo& type) const;
  const types::Var* GlobalAt(NodeId expression, int64_t& offset) const;
  void WriteLiteral(NodeId literal, const TypeInfo& type, ssa::Symbol& data, int64_t offset) const;
  void WriteAddress(NodeId operand, ssa::Symbol& data, int64_t offset) const;
  std::string NameFor(NodeId expression, std::string_view kind) const;

  Instance at_;
  bool runs_once_;
};

// Zeroed storage for a value of the type.
std::unique_ptr<ssa::Symbol> NewStatic(Context& context, const TypeInfo& type, ssa::Section section);
void WriteString(Context& context, std::string_view text, ssa::Symbol& data, int64_t offset);
void WriteSlice(Context& context, Name array, int64_t length, ssa::Symbol& data, int64_t offset);

}  // namespace goral::ssagen
