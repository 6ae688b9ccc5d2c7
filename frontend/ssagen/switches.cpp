// Expression and type switches.
//
// Constant cases in a row are searched, and all others are tested in order. Assumes that a case can change
// the tag's storage only if it is no constant, and then the tag is a copy.
#include <algorithm>
#include <bit>
#include <map>

#include "frontend/ssagen/arithmetic.h"
#include "frontend/ssagen/dispatch.h"
#include "frontend/ssagen/equality.h"
#include "frontend/ssagen/interfaces.h"
#include "frontend/ssagen/translator.h"

namespace goral::ssagen {
namespace {

// Jumps by a key to the group of cases that have it, and tests those in turn. Goes on if none matches.
template <typename Case>
void SearchGroups(Emitter& e, ValueId key, const std::map<int64_t, std::vector<Case>>& groups,
                  FunctionRef<void(const Case&, BlockId next)> test) {
  BlockId none = e.NewBlock();
  std::vector<IntegerCase> starts;
  starts.reserve(groups.size());
  for (const auto& group : groups) starts.push_back({group.first, e.NewBlock()});
  Dispatch(e, key, false, starts, none);
  for (IntegerCase start : starts) {
    e.Start(start.target);
    for (const Case& item : groups.at(start.value)) {
      BlockId next = e.NewBlock();
      test(item, next);
      e.Jump(item.target);
      e.Start(next);
    }
    e.Jump(none);
  }
  e.Start(none);
}

struct BitField {
  int shift;
  uint32_t mask;
  uint32_t Of(uint32_t hash) const { return hash >> shift & mask; }
};

// The bits in which the fewest pairs of hashes agree, of so few that their values are dense enough for a
// table.
BitField FindTellingBits(std::span<const uint32_t> hashes) {
  auto width = static_cast<int>(std::bit_width(hashes.size()));
  BitField best{};
  size_t fewest = SIZE_MAX;
  for (BitField field{0, (1U << width) - 1}; field.shift + width <= 32; ++field.shift) {
    std::vector<uint32_t> counts(field.mask + 1);
    size_t pairs = 0;
    for (uint32_t hash : hashes) pairs += counts[field.Of(hash)]++;
    if (pairs < fewest) std::tie(best, fewest) = std::pair(field, pairs);
  }
  return best;
}

}  // namespace

// Goes on if no case matches. Either there is one case, or all are constant integers or strings.
void Translator::TestValues(const Operand& tag, std::span<const SwitchCase> cases) {
  if (cases.size() > 1 && tag.type->kind == Kind::kString) {
    std::map<int64_t, std::vector<SwitchCase>> by_length;
    for (SwitchCase item : cases) by_length[std::ssize(body.ValueOf(item.value)->AsString())].push_back(item);
    return SearchGroups<SwitchCase>(e_, tag[1], by_length, [&](const SwitchCase& item, BlockId next) {
      ContinueIfBytesAre(e_, tag[0], body.ValueOf(item.value)->AsString(), next);
    });
  }
  BlockId next = e_.NewBlock();
  NodeId value = cases[0].value;
  if (cases.size() > 1) {
    std::vector<IntegerCase> integers;
    for (SwitchCase item : cases)
      integers.push_back({ConstantBits(*tag.type, 0, *body.ValueOf(item.value)), item.target});
    Dispatch(e_, tag[0], IsSigned(*tag.type), std::move(integers), next);
  } else if (tag.type == nullptr && InfoOf(value).kind == Kind::kBool) {
    BranchOn(value, cases[0].target, next);
  } else if (body.IsNil(value)) {
    e_.Branch(e_.NotNil(tag[0]), next, cases[0].target);
  } else {
    Operand other = Evaluate(value);
    e_.SetPos(tree.PosOf(value));
    e_.Branch(AreEqual(e_, tag.type != nullptr ? tag : e_.Boolean(e_.Bool(true)), other), cases[0].target,
              next);
  }
  e_.Start(next);
}

void Translator::Switch(NodeId id) {
  Locals::Scope scope(locals_);
  syntax::Switch choice(tree, id);
  NodeId tag_node = choice.tag();
  Statement(choice.init());
  Nodes clauses = choice.clauses();
  BlockId done = targets_[id].leave = e_.NewBlock();
  BlockId fallback = done;
  std::vector<BlockId> blocks;
  std::vector<SwitchCase> cases;
  for (NodeId clause : clauses) {
    blocks.push_back(e_.NewBlock());
    if (syntax::Clause(tree, clause).is_default()) fallback = blocks.back();
    for (NodeId value : syntax::Case(tree, clause).values()) cases.push_back({value, blocks.back()});
  }
  auto is_constant = [&](SwitchCase item) { return body.ValueOf(item.value) != nullptr; };
  Operand tag;
  if (tag_node != NodeId::kNone) {
    order_.Hoist(tag_node);
    tag = std::ranges::all_of(cases, is_constant) ? BorrowedValue(tag_node) : e_.Stabilize(Value(tag_node));
  }
  bool searchable = tag.type != nullptr && (IsInteger(*tag.type) || tag.type->kind == Kind::kString);
  for (auto next = cases.begin(); next != cases.end();) {
    auto end = std::max(next + 1, searchable ? std::find_if_not(next, cases.end(), is_constant) : next);
    TestValues(tag, {next, end});
    next = end;
  }
  e_.Jump(fallback);
  for (size_t index = 0; index < clauses.size(); ++index) {
    e_.Start(blocks[index]);
    if (e_.IsUnreachable()) continue;
    Nodes statements = syntax::Case(tree, clauses[index]).statements();
    Statements(statements);
    NodeId last = NodeId::kNone;
    for (NodeId statement : statements) last = tree.KindOf(statement) == Syntax::kEmpty ? last : statement;
    while (tree.KindOf(last) == Syntax::kLabeled) last = syntax::Labeled(tree, last).statement();
    e_.Jump(tree.KindOf(last) == Syntax::kFallthrough ? blocks[index + 1] : done);
  }
  e_.Start(done);
}

// Goes on if no case matches. None of them is nil or an interface.
void Translator::TestTypes(ValueId dynamic, std::span<const SwitchCase> cases) {
  constexpr size_t kMostTestsInARow = 6;
  auto test = [&](const SwitchCase& item, BlockId next) {
    e_.ContinueIf(e_.Equal(dynamic, e_.TypeAddr(InfoOf(item.value))), next);
  };
  if (cases.size() <= kMostTestsInARow) {
    return SearchGroups<SwitchCase>(e_, e_.Word(0), {{0, {cases.begin(), cases.end()}}}, test);
  }
  std::vector<uint32_t> hashes;
  for (SwitchCase item : cases) hashes.push_back(static_cast<uint32_t>(TypeHash(InfoOf(item.value).type)));
  BitField field = FindTellingBits(hashes);
  // A table that reaches both ends needs no test of its bounds.
  std::map<int64_t, std::vector<SwitchCase>> by_key = {{0, {}}, {field.mask, {}}};
  for (size_t index = 0; index < cases.size(); ++index)
    by_key[field.Of(hashes[index])].push_back(cases[index]);
  // The hash follows two words of the descriptor.
  e_.If(e_.NotNil(dynamic), 1, [&] {
    ValueId hash = e_.Load(Ty::kI32, dynamic, int64_t{2} * e_.word_size());
    ValueId key = e_.Binary(Family::And, e_.Binary(Family::ShrU, hash, e_.Const(Ty::kI64, field.shift)),
                            e_.Const(Ty::kI32, field.mask));
    SearchGroups<SwitchCase>(e_, key, by_key, test);
  });
}

void Translator::TypeSwitch(NodeId id) {
  Locals::Scope scope(locals_);
  syntax::TypeSwitch choice(tree, id);
  Statement(choice.init());
  Operand interface = Evaluate(choice.operand());
  e_.SetPos(tree.PosOf(id));
  ValueId dynamic = DynamicType(e_, interface);
  Nodes clauses = choice.clauses();
  BlockId done = targets_[id].leave = e_.NewBlock();
  BlockId fallback = done;
  std::vector<BlockId> blocks;
  std::vector<SwitchCase> concrete;
  std::vector<Operand> asserted(clauses.size());
  std::vector<const TypeInfo*> with_methods;
  for (NodeId clause : clauses) {
    for (NodeId type : syntax::Case(tree, clause).values()) {
      if (!body.IsNil(type) && InfoOf(type).kind == Kind::kInterface && !IsEmptyInterface(InfoOf(type)))
        with_methods.push_back(&InfoOf(type));
    }
  }
  ValueId itab = ValueId::kNone;  // Of the first of those that the value has.
  for (NodeId clause : clauses) {
    BlockId block = blocks.emplace_back(e_.NewBlock());
    if (syntax::Clause(tree, clause).is_default()) fallback = block;
    for (NodeId type : syntax::Case(tree, clause).values()) {
      if (!body.IsNil(type) && InfoOf(type).kind != Kind::kInterface) {
        concrete.push_back({type, block});
        continue;
      }
      TestTypes(dynamic, std::exchange(concrete, {}));
      BlockId next = e_.NewBlock();
      if (body.IsNil(type)) {
        e_.Branch(e_.NotNil(dynamic), next, block);
      } else if (with_methods.size() > 1 && !IsEmptyInterface(InfoOf(type))) {
        if (itab == ValueId::kNone) itab = FindFirstItab(e_, with_methods, dynamic);
        e_.ContinueIf(e_.NotNil(itab), next, 0);
        e_.Branch(e_.Equal(e_.Load(Ty::kPtr, itab, 0), e_.TypeAddr(InfoOf(type))), block, next);
        asserted[blocks.size() - 1] = {&InfoOf(type), {itab, interface[1]}};
      } else {
        asserted[blocks.size() - 1] = AssertOrJump(e_, interface, dynamic, InfoOf(type), next);
        e_.Jump(block);
      }
      e_.Start(next);
    }
  }
  TestTypes(dynamic, concrete);
  e_.Jump(fallback);
  for (size_t index = 0; index < clauses.size(); ++index) {
    e_.Start(blocks[index]);
    e_.SetPos(tree.PosOf(clauses[index]));
    Locals::Scope clause_scope(locals_);
    if (const types::Var* var = body.ClauseVar(clauses[index])) {
      Nodes types = syntax::Case(tree, clauses[index]).values();
      Operand value = interface;
      if (types.size() == 1 && !body.IsNil(types[0])) {
        value = asserted[index].type != nullptr ? asserted[index] : Unbox(e_, interface, InfoOf(types[0]));
      }
      locals_.Declare(*var, &value);
    }
    Statements(syntax::Case(tree, clauses[index]).statements());
    e_.Jump(done);
  }
  e_.Start(done);
}

}  // namespace goral::ssagen
