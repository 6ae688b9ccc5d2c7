// Words the errors of one tree. Messages use gc's words, which editors and tests know.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "frontend/types/operand.h"
#include "frontend/types/session.h"

namespace goral::types {

// Anything that a message can show.
using MessagePart = std::variant<std::string_view, int64_t, NodeId, Name, Op, const Type*, const Operand*>;

class Reporter {
 public:
  Reporter(Session& session, FileScope& file, const syntax::Tree& tree)
      : session_(session), package_(session.package()), file_(file), tree_(tree) {}

  int language_version() const { return file_.language_version; }
  size_t LineOf(NodeId id) const { return session_.program().sources().Locate(Where(id)).line; }
  Pos Where(Pos pos) const { return pos; }
  Pos Where(NodeId id) const { return tree_.Start(id); }
  Pos Where(const Operand& operand) const { return tree_.Start(operand.node); }
  // Each {} of the format stands for the next part.
  template <typename... Parts>
  std::string Text(std::string_view format, const Parts&... parts) const {
    return Format(format, {Part(parts)...});
  }
  // Returns an invalid operand.
  template <typename Place, typename... Parts>
  Operand Error(const Place& place, std::string_view format, const Parts&... parts) {
    Report(Where(place), format, {Part(parts)...});
    return {};
  }
  std::string Describe(const Operand& x) const;
  std::string DescribeTypes(TypeList types, bool variadic) const;
  std::string DescribeTypes(const Operands& values, bool has_dots) const;
  std::string Describe(Pos pos) const { return session_.program().diagnostics().Describe(pos); }
  // Reports `what` unless the file's language is go1.version or later.
  void RequireVersion(NodeId at, int version, std::string_view what);
  std::string Requirement(int version) const;
  // Whether the file is known to be right, so that checks which teach nothing may be left out.
  bool trusted() const { return file_.file->bodies_skipped; }
  // For a name that is undefined. `list` adds those that could stand there.
  void Suggest(NodeId name, const std::function<void(std::vector<std::string_view>&)>& list);

  // Why two types do not go together: reasons.cpp.
  std::string WhyNotAssignable(const Type* from, const Type* to) const;
  std::string WhyNotImplemented(const Type* type, const Type* interface) const;
  // Empty if the type satisfies the parameter's constraint.
  std::string Dissatisfaction(const Type* type, const Type* constraint) const;
  // Empty if a value of the interface can have the type.
  std::string WhyImpossible(const Type* interface, const Type* type) const;
  // Empty if the operands, whose types are matched, can be compared.
  std::string WhyNotComparable(Op op, const Operand& x, const Operand& y) const;

 protected:
  Session& session_;
  const Package& package_;
  FileScope& file_;
  const syntax::Tree& tree_;
  Pos error_place_ = Pos::kNone;  // If set, all errors are reported here.

 private:
  static MessagePart Part(const Operand& operand) { return &operand; }
  static MessagePart Part(const std::string& text) { return std::string_view(text); }
  static MessagePart Part(size_t number) { return static_cast<int64_t>(number); }
  template <typename T>
  static MessagePart Part(const T& part) {
    return part;
  }
  void Report(Pos pos, std::string_view format, std::initializer_list<MessagePart> parts);
  std::string Format(std::string_view format, std::initializer_list<MessagePart> parts) const;
};

}  // namespace goral::types
