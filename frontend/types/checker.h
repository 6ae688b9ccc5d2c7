// Checks one declaration or body. It does names, types and expressions, and leaves a function's statements to
// a StatementChecker.
//
// After an error an expression yields an invalid operand, and a type the invalid type; both are then accepted
// everywhere in silence.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/types/declaration.h"
#include "frontend/types/relations.h"
#include "frontend/types/reporter.h"
#include "frontend/types/universe.h"

namespace goral::types {

class Inference;

class Checker : public Reporter {
 public:
  static constexpr NodeId kNone = NodeId::kNone;

  // The left side of an assignment or declaration.
  struct Target {
    NodeId node = kNone;
    const Type* type = nullptr;  // Null if it takes any value.
    Var* inferred = nullptr;     // A variable that gets the type of the value.
  };

  // For the file's own tree.
  Checker(Session& session, FileScope& file) : Checker(session, file, file.declarations) {}
  Checker(Session& session, FileScope& file, Body& body)
      : Reporter(session, file, *body.tree), sizes_(session.program().sizes()), body_(body) {}

  void PackageLevelObject(Object& object);
  void PackageLevelConstraints(TypeName& name);
  void WholeBody();
  // The type of an initializer T{...} or &T{...}, found without a look at the elements. Else null.
  const Type* TypeOfLiteral();

  // What the checks of statements and of built-in functions build on.
  Body& body();
  LocalScopes& scopes() { return scopes_; }
  const Sizes& sizes() const { return sizes_; }
  NodeInfo& Info(NodeId id);
  Object* Lookup(Name name);
  bool IsBlank(NodeId id) const { return tree_.KindOf(id) == NodeKind::kName && tree_.NameOf(id) == blank_; }
  void Declare(Object& object);
  Var* NewVar(Name name, Pos pos, const Type* type);
  Var* NewVar(NodeId name, const Type* type);
  void LocalConsts(NodeId spec);
  void LocalVars(NodeId spec);
  void LocalType(NodeId spec);
  // A type that values can have, so no constraint.
  const Type* ValueType(NodeId id);
  void RequireValueType(Pos pos, const Type* type);
  Fit FitUntyped(Operand& x, const Type* target);
  // Like FitUntyped, but reports a failure and makes the operand invalid.
  bool ConvertUntyped(Operand& x, const Type* target);
  void ReportMisfit(const Operand& x, const Type* target, Fit fit);
  // Without a target, the operand takes its default type.
  bool Assign(Operand& x, const Type* target, std::string_view context);
  Target AssignmentTarget(NodeId id);
  void AssignTo(Target& target, Operand& x, std::string_view context);
  // `statement` is given for a return statement.
  void AssignAll(std::span<Target> targets, NodeList values, std::string_view context, Pos at,
                 NodeId statement = kNone);
  void ShortVarDecl(NodeId id);
  // `hint` is the type of a composite literal that has none of its own.
  Operand Expr(NodeId id, const Type* hint = nullptr);
  Operand Value(NodeId id, const Type* hint = nullptr);
  Operand ValueOrType(NodeId id);
  // Checks expressions whose values an error has made useless.
  void Use(NodeList nodes);
  bool RequireInterface(const Operand& x, std::string_view use);
  // Returns a constant index's value, which must be below `limit` if that is not negative, and else -1.
  int64_t IndexValue(Operand x, int64_t limit, std::string_view what = "index");
  // The element type, or null after an error.
  const Type* ChannelElement(const Operand& channel, ChanDir direction);
  // `id` is the kBinary, kOpAssign or kIncDec.
  Operand Binary(NodeId id, Operand x, Operand y);
  bool MatchTypes(Operand& x, Operand& y);
  Operand Mismatch(NodeId id, const Operand& x, const Operand& y);
  Operand ConstantResult(NodeId id, const Type* type, Constant value);
  bool CheckArgumentCount(NodeId call, const Type* signature, const Operands& args);

 private:
  // The function or function literal whose statements are being checked.
  struct Function {
    const Type* signature = nullptr;
    FuncVars vars;
    NodeId literal = kNone;
  };

  // Records and names: checker.cpp.
  void Later(std::function<void(Checker&)> check);
  void Record(const Operand& x);
  std::vector<const Object*>& References();
  void NoteReference(const Object& object);
  const Package* Qualifier(Name name) const { return IsExported(name) ? nullptr : &package_; }
  void InitLocal(Object& object, NodeId name);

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
  std::span<const Var* const> DeclareParams(const syntax::Tree& tree, NodeList fields, TypeList types);
  FuncVars FunctionBody(const syntax::Tree& tree, NodeId func_type, const Type* signature, NodeId literal);
  void LiteralBody(NodeId literal, const Type* signature);
  Operand FuncLit(NodeId id);

  // Types: check_type.cpp.
  const Type* TypeExpr(NodeId id);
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
  // Adds the type parameters of a generic function to the inference, and returns its signature in their
  // terms.
  const Type* AddUnknowns(Inference& inference, const Operand& func, bool rename);
  void FinishInstance(Operand& func, TypeList args);
  void InferFromTarget(Operand& func, const Type* target);
  bool InferCall(NodeId call, Operand& callee, Operands& args);

  // Assignments and conversions: check_assign.cpp.
  void SetFinalType(NodeId id, const Type* type);
  void ReportCountMismatch(std::span<Target> targets, NodeList nodes, const Operands& values, Pos at,
                           NodeId statement);
  Operand Conversion(Operand x, const Type* type);
  bool ConvertConstant(Constant& value, const Type* from, const Type* to) const;

  // Expressions: check_expr.cpp.
  Operand ExprOfKind(NodeId id, const Type* hint);
  // A value that will be assigned to `target`, from which a generic function takes its type arguments.
  Operand ValueFor(NodeId id, const Type* target);
  Operand RequireSingleValue(const Operand& x);
  Operand RequireInstance(const Operand& x);
  // Spreads a lone call with several results. Generic functions stay generic.
  Operands Values(NodeList nodes);
  Operand BasicLit(NodeId id);
  Operand Identifier(NodeId id);
  Operand ObjectOperand(const Object& object);
  Operand QualifiedName(Import& import, NodeId id);
  Operand Selector(NodeId id);
  Operand MissingMember(const Operand& x, NodeId id, const Member& member);
  Operand TypeAssertion(NodeId id);

  // Indexes, slices and composite literals: check_composite.cpp.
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
  Operand Comparison(NodeId id, Operand& x, Operand& y);
  Operand Shift(NodeId id, Operand& x, Operand& y);

  // Calls: check_call.cpp.
  Operand Call(NodeId id);
  Operand ConversionCall(NodeId id, const Type* type);

  // Built-in functions: check_builtin.cpp.
  Operand BuiltinCall(NodeId id, Builtin builtin);

  const Sizes& sizes_;
  Body& body_;
  const Universe& universe_ = GetUniverse();
  const Name blank_ = universe_.blank;
  LocalScopes scopes_;
  Function* function_ = nullptr;
  std::optional<uint32_t> iota_;
  Declaration* constant_ = nullptr;  // Of the package-level constant that is being checked.
  // While a local type is under way: the function literals in it, whose bodies may need it finished.
  std::vector<std::pair<NodeId, const Type*>>* waiting_literals_ = nullptr;
  TypeList type_params_in_scope_;  // Of a package-level declaration.
  // Whether a call or receive has been seen, which keeps len and cap of an array from being constant.
  bool has_effects_ = false;
};

}  // namespace goral::types
