// Checks one declaration or body. Its parts are in the files check_*.cpp.
//
// After an error an expression yields an invalid operand, and a type the invalid type; both are then accepted
// everywhere in silence. Messages use gc's words, which editors and tests know.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "frontend/types/declaration.h"
#include "frontend/types/relations.h"
#include "frontend/types/session.h"
#include "frontend/types/universe.h"

namespace goral::types {

class Inference;
using syntax::Node;
using syntax::NodeId;
using syntax::Op;
using NodeKind = syntax::Kind;
using syntax::NodeList;

// What is known of an expression.
struct Operand {
  Mode mode = Mode::kInvalid;
  const Type* type = InvalidType();
  Constant value;
  NodeId node = NodeId::kNone;
  bool comma_ok = false;  // It can yield a second, boolean value.
  bool generic = false;   // A function or type that still lacks type arguments.
  bool is_part = false;   // One of the several values of its node.
  const Object* object = nullptr;
  TypeList type_args;  // Those written so far, of a generic function.

  bool valid() const { return mode != Mode::kInvalid; }
  bool is_constant() const { return mode == Mode::kConstant; }
  bool is_nil() const { return mode == Mode::kNil; }
};
using Operands = std::vector<Operand>;

// Anything that a message can show.
using MessagePart = std::variant<std::string_view, int64_t, NodeId, Name, Op, const Type*, const Operand*>;

class Checker {
 public:
  // For the file's own tree.
  Checker(Session& session, FileScope& file) : Checker(session, file, file.declarations) {}
  Checker(Session& session, FileScope& file, Body& body)
      : session_(session),
        package_(session.package()),
        sizes_(session.program().sizes()),
        file_(file),
        body_(body),
        tree_(*body.tree) {}

  void PackageLevelObject(Object& object);
  void PackageLevelConstraints(TypeName& name);
  void WholeBody();
  // The type of an initializer T{...} or &T{...}, found without a look at the elements. Else null.
  const Type* TypeOfLiteral();

 private:
  static constexpr NodeId kNone = NodeId::kNone;

  // The left side of an assignment or declaration.
  struct Target {
    NodeId node = kNone;
    const Type* type = nullptr;  // Null if it takes any value.
    Var* inferred = nullptr;     // A variable that gets the type of the value.
  };
  struct StatementList {
    uint32_t parent;
    Pos start;
    NodeList statements;
  };
  // A label, or a branch to one.
  struct LabelSite {
    NodeId node;
    uint32_t list;  // In Function::lists.
    bool used = false;
  };
  // The function or function literal whose statements are being checked.
  struct Function {
    const Type* signature = nullptr;
    FuncVars vars;
    NodeId literal = kNone;
    std::vector<NodeId> enclosing;  // Loops, switches, selects and labels.
    std::vector<NodeId> left_by_break;
    std::vector<StatementList> lists;
    uint32_t current_list = 0;
    std::vector<LabelSite> labels;
    std::vector<LabelSite> branches;
  };
  enum class Fallthrough : uint8_t { kMisplaced, kAllowed, kInLastCase, kInTypeSwitch };

  // Messages, records and names: checker.cpp.
  static MessagePart Part(const Operand& operand) { return &operand; }
  static MessagePart Part(const std::string& text) { return std::string_view(text); }
  static MessagePart Part(size_t number) { return static_cast<int64_t>(number); }
  template <typename T>
  static MessagePart Part(const T& part) {
    return part;
  }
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
  void Report(Pos pos, std::string_view format, std::initializer_list<MessagePart> parts);
  std::string Format(std::string_view format, std::initializer_list<MessagePart> parts) const;
  std::string Describe(const Operand& x) const;
  std::string DescribeTypes(TypeList types, bool variadic) const;
  std::string DescribeTypes(const Operands& values, bool has_dots) const;
  std::string Describe(Pos pos) const { return session_.program().diagnostics().Describe(pos); }
  // Reports `what` unless the file's language is go1.version or later.
  void RequireVersion(NodeId at, int version, std::string_view what);
  std::string Requirement(int version) const;
  // Whether the file is known to be right, so that checks which teach nothing may be left out.
  bool trusted() const { return file_.file->bodies_skipped; }
  void Later(std::function<void(Checker&)> check);
  NodeInfo& Info(NodeId id);
  void Record(const Operand& x);
  std::vector<const Object*>& References();
  void NoteReference(const Object& object);
  Object* Lookup(Name name);
  // For a name that is undefined. `list` adds those that could stand there.
  void Suggest(NodeId name, const std::function<void(std::vector<std::string_view>&)>& list);
  bool IsBlank(NodeId id) const { return tree_.KindOf(id) == NodeKind::kName && tree_.NameOf(id) == blank_; }
  const Package* Qualifier(Name name) const { return IsExported(name) ? nullptr : &package_; }
  void InitLocal(Object& object, NodeId name);
  void Declare(Object& object);
  Var* NewVar(Name name, Pos pos, const Type* type);
  Var* NewVar(NodeId name, const Type* type);

  // Declarations: check_decl.cpp.
  void ConstValue(Const& constant, NodeId spec, size_t index);
  void TypeDecl(TypeName& name, NodeId spec);
  void NamedType(TypeName& name, NodeId definition);
  void ResolveContents(const Type* type, const TypeName& container);
  void EnterTypeParams(TypeList params);
  void Constraints(TypeList params, NodeList fields);
  void FuncDecl(Func& func, NodeId decl);
  void Receiver(Func& method, NodeId field);
  const Type* GenericReceiver(Func& method, NodeId instance);
  void LocalConsts(NodeId spec);
  void LocalVars(NodeId spec);
  void LocalType(NodeId spec);
  std::span<const Var* const> DeclareParams(const syntax::Tree& tree, NodeList fields, TypeList types);
  FuncVars FunctionBody(const syntax::Tree& tree, NodeId func_type, const Type* signature, NodeId literal);
  void LiteralBody(NodeId literal, const Type* signature);
  Operand FuncLit(NodeId id);

  // Types: check_type.cpp.
  const Type* TypeExpr(NodeId id);
  // A type that values can have, so no constraint.
  const Type* ValueType(NodeId id);
  void RequireValueType(Pos pos, const Type* type);
  const Type* TypeLiteral(NodeId id);
  const Type* ArrayType(NodeId id);
  const Type* MapType(NodeId id);
  const Type* ChanType(NodeId id);
  const Type* Limited(NodeId id, const Type* type);
  const Type* FuncType(NodeId id);
  void CheckUniqueParams(std::initializer_list<NodeList> lists);
  const Type* StructType(NodeId id);
  void CheckEmbeddedField(NodeId id, const Type* type);
  const Type* InterfaceType(NodeId id);
  // An element of an interface, as an interface of its own.
  const Type* InterfaceElement(NodeId id);
  Term UnionTerm(NodeId id);
  const Type* Constraint(NodeId id);

  // Generics: check_generic.cpp.
  bool TypeArguments(NodeList nodes, std::vector<const Type*>& args);
  Operand InstantiateType(const Operand& generic, NodeId index);
  Operand InstantiateFunc(Operand generic, NodeId index);
  void VerifyArguments(TypeList params, TypeList args, NodeList nodes, NodeId fallback);
  // Empty if the type satisfies the parameter's constraint.
  std::string Dissatisfaction(const Type* type, const Type* constraint);
  std::string WhyNotImplemented(const Type* type, const Type* interface) const;
  // Adds the type parameters of a generic function to the inference, and returns its signature in their
  // terms.
  const Type* AddUnknowns(Inference& inference, const Operand& func, bool rename);
  void FinishInstance(Operand& func, TypeList args);
  void InferFromTarget(Operand& func, const Type* target);
  bool InferCall(NodeId call, Operand& callee, Operands& args);

  // Assignments and conversions: check_assign.cpp.
  Fit FitUntyped(Operand& x, const Type* target);
  // Like FitUntyped, but reports a failure and makes the operand invalid.
  bool ConvertUntyped(Operand& x, const Type* target);
  void ReportMisfit(const Operand& x, const Type* target, Fit fit);
  void SetFinalType(NodeId id, const Type* type);
  // Without a target, the operand takes its default type.
  bool Assign(Operand& x, const Type* target, std::string_view context);
  std::string WhyNotAssignable(const Type* from, const Type* to) const;
  Target AssignmentTarget(NodeId id);
  void AssignTo(Target& target, Operand& x, std::string_view context);
  // `statement` is given for a return statement.
  void AssignAll(std::span<Target> targets, NodeList values, std::string_view context, Pos at,
                 NodeId statement = kNone);
  void ReportCountMismatch(std::span<Target> targets, NodeList nodes, const Operands& values, Pos at,
                           NodeId statement);
  void ShortVarDecl(NodeId id);
  Operand Conversion(Operand x, const Type* type);
  bool ConvertConstant(Constant& value, const Type* from, const Type* to) const;

  // Expressions: check_expr.cpp.
  // `hint` is the type of a composite literal that has none of its own.
  Operand Expr(NodeId id, const Type* hint = nullptr);
  Operand ExprOfKind(NodeId id, const Type* hint);
  Operand Value(NodeId id, const Type* hint = nullptr);
  // A value that will be assigned to `target`, from which a generic function takes its type arguments.
  Operand ValueFor(NodeId id, const Type* target);
  Operand ValueOrType(NodeId id);
  Operand RequireSingleValue(const Operand& x);
  Operand RequireInstance(const Operand& x);
  // Spreads a lone call with several results. Generic functions stay generic.
  Operands Values(NodeList nodes);
  // Checks expressions whose values an error has made useless.
  void Use(NodeList nodes);
  Operand BasicLit(NodeId id);
  Operand Identifier(NodeId id);
  Operand ObjectOperand(const Object& object);
  Operand QualifiedName(Import& import, NodeId id);
  Operand Selector(NodeId id);
  Operand MissingMember(const Operand& x, NodeId id, const Member& member);
  Operand TypeAssertion(NodeId id);
  bool RequireInterface(const Operand& x, std::string_view use);
  // Empty if a value of the interface can have the type.
  std::string WhyImpossible(const Type* interface, const Type* type) const;

  // Indexes, slices and composite literals: check_composite.cpp.
  // Returns a constant index's value, which must be below `limit` if that is not negative, and else -1.
  int64_t IndexValue(Operand x, int64_t limit, std::string_view what = "index");
  Operand IndexExpr(NodeId id);
  Operand SliceExpr(NodeId id);
  Operand CompositeLit(NodeId id, const Type* hint);
  void StructElements(NodeId id, const Type* type, const Type* underlying);
  int64_t IndexedElements(NodeList elements, const Type* element_type, int64_t length);
  void MapElements(NodeList elements, const Type* map);
  Operand Element(NodeId id, const Type* type, std::string_view context);

  // Operators: check_operator.cpp.
  Operand Unary(NodeId id);
  Operand Dereference(NodeId id);
  // The element type, or null after an error.
  const Type* ChannelElement(const Operand& channel, ChanDir direction);
  // `id` is the kBinary, kOpAssign or kIncDec.
  Operand Binary(NodeId id, Operand x, Operand y);
  bool MatchTypes(Operand& x, Operand& y);
  Operand Mismatch(NodeId id, const Operand& x, const Operand& y);
  // Empty if the operands, whose types are matched, can be compared.
  std::string WhyNotComparable(Op op, const Operand& x, const Operand& y) const;
  Operand Comparison(NodeId id, Operand& x, Operand& y);
  Operand Shift(NodeId id, Operand& x, Operand& y);
  Operand ConstantResult(NodeId id, const Type* type, Constant value);

  // Calls: check_call.cpp.
  Operand Call(NodeId id);
  Operand ConversionCall(NodeId id, const Type* type);
  bool CheckArgumentCount(NodeId call, const Type* signature, const Operands& args);

  // Built-in functions: check_builtin.cpp.
  Operand BuiltinCall(NodeId id, Builtin builtin);
  Operand BuiltinOnValues(NodeId id, Builtin builtin, Operands& args);
  Operand Append(NodeId id, Operands& args);
  Operand Length(Builtin builtin, Operand& x);
  Operand ComplexCall(NodeId id, Operand& x, Operand& y);
  Operand ComplexPart(Builtin builtin, Operand& x);
  Operand Copy(Operand& to, Operand& from);
  Operand Delete(Operand& map, Operand& key);
  Operand Make(NodeId id, NodeList args);
  Operand New(NodeId arg);
  Operand MinMax(NodeId id, Op op, Operands& args);
  Operand Offsetof(NodeId arg);
  Operand UnsafeCall(Builtin builtin, Operands& args);

  // Statements: check_stmt.cpp.
  void Statements(Pos start, NodeList statements, Fallthrough last = Fallthrough::kMisplaced);
  void Block(NodeId id);
  void Statement(NodeId id, Fallthrough fallthrough = Fallthrough::kMisplaced);
  void BreakableStatement(NodeId id);
  // What is wrong with dropping the value of the expression: nothing if the result is empty.
  std::string_view WhyNotStatement(const Operand& x) const;
  void CallStatement(NodeId id);
  void OpAssign(NodeId id);
  void Return(NodeId id);
  void Condition(NodeId id, std::string_view statement);
  void Range(NodeId id);
  // The types of the values of each iteration. Returns the reason, maybe empty, if there are none.
  std::optional<std::string> RangeTypes(const Operand& x, std::vector<const Type*>& types);

  // Switches: check_switch.cpp.
  void CheckOneDefault(NodeList clauses, std::string_view statement);
  void Switch(NodeId id);
  void TypeSwitch(NodeId id);
  void Select(NodeId id);

  // Labels and the flow of control: check_flow.cpp.
  void BreakOrContinue(NodeId id);
  void ResolveLabels();
  void CheckGoto(const LabelSite& branch, const LabelSite& label);
  bool Terminates(NodeId id) const;
  bool ListTerminates(NodeList list) const;

  Session& session_;
  const Package& package_;
  const Sizes& sizes_;
  FileScope& file_;
  Body& body_;
  const syntax::Tree& tree_;
  const Universe& universe_ = GetUniverse();
  const Name blank_ = universe_.blank;
  LocalScopes scopes_;
  Function* function_ = nullptr;
  std::optional<uint32_t> iota_;
  Declaration* constant_ = nullptr;  // Of the package-level constant that is being checked.
  // While a local type is under way: the function literals in it, whose bodies may need it finished.
  std::vector<std::pair<NodeId, const Type*>>* waiting_literals_ = nullptr;
  TypeList type_params_in_scope_;  // Of a package-level declaration.
  Pos error_place_ = Pos::kNone;   // If set, all errors are reported here.
  // Whether a call or receive has been seen, which keeps len and cap of an array from being constant.
  bool has_effects_ = false;
};

}  // namespace goral::types
