// Translates one function, function literal, range body or initializer from the checked tree to generic SSA.
//
// Where Go leaves the order of evaluation open, programs have come to rely on gc's: calls, receives and the
// like come first, from left to right, and variables are read after them. So an expression is translated in
// two steps. Hoist evaluates those "ordered" parts and keeps their values, and Value does the rest. A few
// other operands are read early if an ordered part follows them.
#pragma once

#include <algorithm>
#include <array>
#include <memory_resource>
#include <unordered_set>

#include "frontend/ssagen/calls.h"
#include "frontend/ssagen/instance.h"
#include "frontend/ssagen/outliner.h"

namespace goral::ssagen {

using Syntax = syntax::Kind;
using Token = syntax::Op;
using Nodes = syntax::NodeList;

Definition TranslateFunction(Context& context, const types::Func& func, TypeList type_args,
                             const FuncName& name);

class Translator : Instance {
 public:
  // `function` is as Captures counts them.
  Translator(const Instance& instance, NodeId function);
  Definition Translate();

 private:
  struct Targets {
    BlockId leave = BlockId::kNone;
    BlockId next = BlockId::kNone;  // Of a loop; for a label, where it stands.
  };
  using Iteration = std::array<Place, 2>;
  struct SwitchCase {
    NodeId value;
    BlockId target;
  };

  // function.cpp: entry, exit and variables.
  Pos Start() const;
  const types::FuncVars& EnclosingVars() const;
  void TranslateBody(NodeId block);
  void TranslateInitializer();
  bool IsBoxed(const types::Var& var) const;
  void Declare(const types::Var& var, const Operand* value);
  void DeclareResult(const types::Var& var);
  void ReceiveCaptures(ValueId* range_frame);
  Operand NewClosure(NodeId node, const TypeInfo& type, ValueId range_frame = ValueId::kNone);
  void ReturnStatement(NodeId id);
  void ReturnResults();
  void Recovery(BlockId block);
  void GoOrDefer(NodeId id);

  // order.cpp
  bool IsLogical(NodeId id) const;
  bool IsOrdered(NodeId id) const;
  bool HasCalls(NodeId id, bool new_counts) const;
  bool IsSettled(NodeId id) const;
  bool IsStepwise(NodeId id) const;
  void MakeStepwise(NodeId id);
  void Pin(NodeId id);
  void ReadEarly(NodeId id);
  void PinEarly();
  void ReadUnlessAddressable(NodeId id);
  void Hoist(NodeId id);
  bool HasBytesAsString(NodeId key) const;
  void HoistAs(NodeId id, const TypeInfo& type);
  void HoistKey(NodeId key, const TypeInfo& map);
  void HoistTargets(Nodes targets);
  void HoistParts(NodeId id);
  void HoistOperands(NodeId id);
  void HoistCallee(NodeId callee);
  void HoistArguments(NodeId call);
  void HoistBuiltinArguments(NodeId call);

  // expressions.cpp
  Operand Evaluate(NodeId id);
  Operand Evaluate(NodeId id, const TypeInfo& type);
  Operands Values(NodeId id);
  Operand Value(NodeId id);
  Operand ValueAs(NodeId id, const TypeInfo& type);
  Operand BorrowedValue(NodeId id);
  Operand Compute(NodeId id);
  Operand Unary(NodeId id);
  Operand Binary(NodeId id);
  ValueId Comparison(NodeId id);
  void CollectPieces(NodeId id, Operands& pieces, bool borrow);
  void BranchOn(NodeId id, BlockId if_true, BlockId if_false);
  Operands Receive(const Operand& channel);
  Operand Slice(NodeId id);
  std::optional<Operand> AssertStatically(const Operand& interface, const TypeInfo& type);

  // places.cpp
  Place PlaceOf(NodeId id);
  Place VariablePlace(const types::Var& var);
  Place IndexPlace(NodeId id);
  Operand LookupKey(NodeId key, const TypeInfo& map);
  bool IsMapElement(NodeId id) const;
  void PinTarget(NodeId id);
  void AssignTo(NodeId target, const Operand& value);
  const TypeInfo* TargetType(NodeId target) const;
  void AssignOne(NodeId target, NodeId value);
  void AssignAll(Nodes targets, Operands values);
  void Assignment(Nodes targets, Nodes values);
  void Update(NodeId id);

  // literals.cpp
  const TypeInfo& ElementType(const TypeInfo& type, int64_t index) const;
  bool IsConstantData(NodeId id) const;
  Operand Literal(NodeId id, const TypeInfo& type);
  Operand NewLiteral(NodeId id, const TypeInfo& pointer);
  void Fill(NodeId id, const Place& zeroed);
  Operand MapLiteral(NodeId id, const TypeInfo& type);

  // call_expressions.cpp
  Operands Call(NodeId id);
  Operand Conversion(NodeId id);
  PreparedCall Prepare(NodeId id, bool is_immediate = false);
  void AddArguments(NodeId call, const Type* signature, const Operands& spread, Operands& args);
  Args PointersInIntegers(NodeId id, PreparedCall& call, ValueId first);
  Operand MethodValue(NodeId id);

  // builtins.cpp
  Operands BuiltinArguments(NodeId call);
  Operands Builtin(NodeId id);
  Operand Length(NodeId operand, bool capacity);
  Operand Make(NodeId id);
  bool AppendsZeros(NodeId call) const;
  Operand AppendCall(NodeId id);
  Operand Measure(NodeId id);
  bool CallsBuiltin(NodeId id, types::Builtin builtin) const;
  NodeId ConvertedOperand(NodeId id, Kind from, Kind to) const;

  // statements.cpp
  void Statements(Nodes list);
  void Statement(NodeId id);
  void If(NodeId id);
  void For(NodeId id);
  bool IsBenchmarkLoop(NodeId condition) const;
  void KeepComputed(const Operand& value);
  void LoopBody(NodeId loop, NodeId block, BlockId leave);
  BlockId LabelBlock(NodeId labeled);
  void TakeExit(Exit exit);

  // ranges.cpp
  void Range(NodeId id);
  void RangeLoop(NodeId id, FunctionRef<Iteration(BlockId done)> fetch, FunctionRef<void()> advance);
  void RangeCounted(NodeId id, const TypeInfo& index_type, ValueId count,
                    FunctionRef<Place(ValueId)> element);
  void RangeString(NodeId id, const Operand& text);
  void RangeMap(NodeId id, const Operand& map);
  bool WantsElement(NodeId range) const;

  // range_functions.cpp
  void RangeFunction(NodeId id, const Operand& iterator);
  void TranslateRangeBody();
  void LeaveRangeBody(Exit exit);
  ValueId DeferToken();

  // switches.cpp
  void Switch(NodeId id);
  void TypeSwitch(NodeId id);
  void TestValues(const Operand& tag, std::span<const SwitchCase> cases);
  void TestTypes(ValueId dynamic, std::span<const SwitchCase> cases);

  // select.cpp
  void Send(const Operand& channel, const Operand& value);
  void Select(NodeId id);
  NodeId ReceiveOf(NodeId statement) const;
  void SelectClause(NodeId clause, const Operands& received, BlockId done);

  const NodeId function_;
  const Captures& captures_;
  const FuncName own_name_;
  Emitter e_;
  std::unique_ptr<Outliner> outliner_;  // Null unless reports are wanted.
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const types::Var*, Place> locals_{&arena_};
  std::pmr::unordered_map<NodeId, Operand> hoisted_{&arena_};
  std::vector<NodeId> early_;  // To be pinned before the next ordered part, if one comes.
  std::pmr::unordered_set<NodeId> stepwise_{&arena_};
  // By a selector: a pointer or an interface on the way to its member, read early, and the rest of the way.
  std::pmr::unordered_map<NodeId, std::pair<Operand, types::Member>> pinned_fields_{&arena_};
  std::pmr::unordered_map<NodeId, Targets> targets_{&arena_};
  // By the first word of an interface: the function that returned it.
  std::pmr::unordered_map<ValueId, const types::Func*> makers_{&arena_};
  // For each result of a function that defers: the pinned slot with it, or with its address if it is boxed.
  std::vector<ValueId> pinned_results_;
  ValueId range_frame_ = ValueId::kNone;
  bool defers_ = false;
  int loop_depth_ = 0;  // A label counts for the rest of the function.
  bool in_benchmark_loop_ = false;
  int thunks_ = 0;
};

}  // namespace goral::ssagen
