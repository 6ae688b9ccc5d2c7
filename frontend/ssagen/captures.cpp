// Assumes that statements run in the order of the walk, but for these, where an assignment that the walk has
// passed may still be to come: loops, all that follows a label, and the clauses of a switch or select. Within
// an expression only a closure can assign, and that boxes the variable in any case.
#include "frontend/ssagen/captures.h"

#include <algorithm>
#include <unordered_set>

namespace goral::ssagen {

using Syntax = syntax::Kind;

namespace {

// Whether the type, or for a type parameter some type of its set, is of this kind.
bool MayBe(const types::Type* type, types::Kind kind) {
  const types::Type* underlying = types::Underlying(type);
  if (type->kind != types::Kind::kTypeParam) return underlying->kind == kind;
  return std::ranges::any_of(underlying->terms, [&](types::Term term) { return MayBe(term.type, kind); });
}

}  // namespace

// Walks the body in execution order. A closure may copy a variable if no assignment can follow its creation.
class CaptureFinder {
 public:
  CaptureFinder(const types::Body& body, Captures& result)
      : body_(body), tree_(*body.tree), result_(result), states_(body.locals.size()) {}

  void Run() {
    WalkFunction(NodeId::kNone, &body_.vars, [&] { Walk(tree_.root()); });
  }

 private:
  struct State {
    int depth = 0;  // Of loops, at the declaration.
    bool assigned_in_loop = false;
  };
  struct Frame {
    NodeId node;
    const types::FuncVars* vars;  // Null for a range body.
    int literals = 0;
    int ranges = 0;
    std::unordered_set<NodeId> targets;  // Of a range body: the statements within it that a branch may name.
  };

  const types::Var* LocalOf(NodeId name) const {
    const types::Object* object = body_.ObjectOf(name);
    return object != nullptr && object->is_local ? object->AsVar() : nullptr;
  }

  void Declare(const types::Var* var) {
    if (var == nullptr) return;
    result_.variables_[var->index].owner = frames_.back().node;
    states_[var->index].depth = depth_;
  }

  void Use(const types::Var& var) {
    Captures::Variable& variable = result_.variables_[var.index];
    for (auto frame = frames_.rbegin(); frame->node != variable.owner; ++frame) {
      variable.captured = true;
      variable.boxed |= states_[var.index].assigned_in_loop;
      std::vector<const types::Var*>& captured = result_.functions_[frame->node].captured;
      if (std::ranges::find(captured, &var) != captured.end()) break;
      captured.push_back(&var);
    }
  }

  void Assign(const types::Var* var) {
    if (var == nullptr) return;
    Use(*var);
    result_.variables_[var->index].reassigned = true;
    result_.variables_[var->index].boxed |= result_.variables_[var->index].captured;
    states_[var->index].assigned_in_loop |= depth_ > states_[var->index].depth;
  }

  // The local variable that the expression is, or is a part of.
  const types::Var* Container(NodeId id) const {
    while (true) {
      const syntax::Node& node = tree_[id];
      if (node.kind == Syntax::kName) return LocalOf(id);
      bool is_part = node.kind == Syntax::kParen;
      if (node.kind == Syntax::kSelector && body_.SelectionOf(id))
        is_part = !body_.SelectionOf(id)->member.indirect;
      if (node.kind == Syntax::kIndex) is_part = MayBe(body_.TypeOf(node.a), types::Kind::kArray);
      if (!is_part) return nullptr;
      id = node.a;
    }
  }

  void TakeAddress(NodeId id) {
    if (const types::Var* var = Container(id))
      result_.variables_[var->index].addressed = result_.variables_[var->index].boxed = true;
  }

  // The operands of all targets are evaluated before any is assigned.
  void AssignOrDeclare(std::span<const NodeId> targets) {
    auto defines = [&](NodeId target) {
      return tree_.KindOf(target) == Syntax::kName && body_.Defines(target);
    };
    for (NodeId target : targets) defines(target) ? Declare(LocalOf(target)) : Walk(target);
    for (NodeId target : targets) {
      if (!defines(target)) Assign(Container(target));
    }
  }

  bool HasClosure(NodeId id) const {
    bool found = tree_.KindOf(id) == Syntax::kFuncLit;
    if (id != NodeId::kNone)
      tree_.ForEachChild(id, [&](NodeId child) { found = found || HasClosure(child); });
    return found;
  }

  // A closure in the head of one clause is made before the body of an earlier one runs, as if in a loop.
  void WalkClauses(NodeId list) {
    int depth = depth_;
    for (NodeId clause : tree_.List(list)) {
      NodeId head = tree_[clause].a;
      bool has_closure =
          tree_.KindOf(clause) == Syntax::kCase
              ? std::ranges::any_of(tree_.List(head), [&](NodeId id) { return HasClosure(id); })
              : HasClosure(head);
      if (has_closure) depth_ = depth + 1;
    }
    WalkList(list);
    depth_ = depth;
  }

  void NoteConstants(std::span<const NodeId> targets, std::span<const NodeId> values) {
    for (size_t index = 0; targets.size() == values.size() && index < targets.size(); ++index) {
      if (tree_.KindOf(targets[index]) != Syntax::kName || !body_.Defines(targets[index])) continue;
      const types::Var* var = LocalOf(targets[index]);
      if (var != nullptr && body_.ValueOf(values[index]) != nullptr &&
          body_.TypeOf(values[index]) == var->type)
        result_.variables_[var->index].constant = values[index];
    }
  }

  template <typename Body>
  void WalkFunction(NodeId node, const types::FuncVars* vars, const Body& walk_body) {
    Captures::Function& function = result_.functions_[node];
    if (!frames_.empty()) {
      function.parent = frames_.back().node;
      auto named = frames_.rbegin();
      while (tree_.KindOf(named->node) == Syntax::kRange) ++named;
      function.ordinal = vars != nullptr ? ++named->literals : ++named->ranges;
    }
    frames_.push_back({node, vars});
    int depth = depth_;
    if (vars != nullptr) {
      Declare(vars->receiver);
      for (const types::Var* var : vars->params) Declare(var);
      for (const types::Var* var : vars->results) Declare(var);
    }
    walk_body();
    // Any return assigns the results, and deferred closures see that.
    for (const types::Var* var : vars != nullptr ? vars->results : std::span<const types::Var* const>())
      Assign(var);
    depth_ = depth;
    frames_.pop_back();
  }

  void WalkChildren(NodeId id) {
    tree_.ForEachChild(id, [&](NodeId child) { Walk(child); });
  }

  void WalkList(NodeId list) {
    for (NodeId item : tree_.List(list)) Walk(item);
  }

  void Walk(NodeId id) {
    if (id == NodeId::kNone || body_.IsType(id) || body_.ValueOf(id) != nullptr) return;
    const syntax::Node& node = tree_[id];
    switch (node.kind) {
      case Syntax::kName:
        if (const types::Var* var = LocalOf(id)) Use(*var);
        return;
      case Syntax::kSelector: return WalkSelector(id);
      case Syntax::kUnary:
        if (node.op == syntax::Op::kAddress) TakeAddress(node.a);
        return Walk(node.a);
      case Syntax::kSlice:
        if (MayBe(body_.TypeOf(node.a), types::Kind::kArray)) TakeAddress(node.a);
        return WalkChildren(id);
      case Syntax::kFuncLit: return WalkFunction(id, &body_.VarsOf(id), [&] { Walk(node.b); });
      case Syntax::kConstSpec:
      case Syntax::kTypeSpec: return;
      case Syntax::kVarSpec:
      case Syntax::kAssign:
      case Syntax::kDefine:
        WalkList(node.kind == Syntax::kVarSpec ? node.c : node.b);
        AssignOrDeclare(tree_.List(node.a));
        return NoteConstants(tree_.List(node.a), tree_.List(node.kind == Syntax::kVarSpec ? node.c : node.b));
      case Syntax::kOpAssign:
      case Syntax::kIncDec: Walk(node.b); return AssignOrDeclare({&node.a, 1});
      case Syntax::kFor: return WalkFor(node);
      case Syntax::kRange: return WalkRange(id);
      case Syntax::kSwitch:
        Walk(node.a);
        Walk(node.b);
        return WalkClauses(node.c);
      case Syntax::kSelect: return WalkClauses(node.a);
      case Syntax::kTypeSwitch: return WalkTypeSwitch(node);
      case Syntax::kLabeled: ++depth_; return Walk(node.b);  // A goto may make a loop of what follows.
      case Syntax::kDefer: NoteDefer(); return Walk(node.a);
      case Syntax::kReturn: WalkList(node.a); return NoteReturn(node);
      case Syntax::kBreak:
      case Syntax::kContinue:
      case Syntax::kGoto: return NoteExit({node.kind, body_.TargetOf(id)});
      default: return WalkChildren(id);
    }
  }

  void WalkSelector(NodeId id) {
    const types::Selection* selection = body_.SelectionOf(id);
    if (selection == nullptr) return;
    const types::Member& member = selection->member;
    if (selection->kind == types::Selection::Kind::kMethodValue && member.func != nullptr &&
        member.func->has_pointer_receiver && !member.indirect) {
      TakeAddress(tree_[id].a);
    }
    Walk(tree_[id].a);
  }

  bool HasVariablesPerIteration() const { return body_.language_version >= 22; }

  void WalkFor(const syntax::Node& loop) {
    Walk(loop.a);
    int depth = depth_++;
    if (tree_.KindOf(loop.a) == Syntax::kDefine && HasVariablesPerIteration()) {
      for (NodeId name : tree_.List(tree_[loop.a].a)) Declare(LocalOf(name));
    }
    // The post statement works on the next iteration's variables, so it comes first.
    for (NodeId part : {loop.c, loop.b, loop.d}) Walk(part);
    depth_ = depth;
  }

  void WalkRange(NodeId id) {
    const syntax::Node& loop = tree_[id];
    Walk(loop.b);
    bool over_function = MayBe(body_.TypeOf(loop.b), types::Kind::kFunc);
    bool shared = loop.flag && !HasVariablesPerIteration() && !over_function;
    auto walk_body = [&] {
      if (shared) {
        for (NodeId name : tree_.List(loop.a)) Assign(LocalOf(name));
      } else {
        AssignOrDeclare(tree_.List(loop.a));
      }
      Walk(loop.c);
    };
    if (shared) {
      for (NodeId name : tree_.List(loop.a)) Declare(LocalOf(name));
    }
    int depth = depth_++;
    if (over_function) {
      WalkFunction(id, nullptr, [&] {
        CollectTargets(loop.c);
        walk_body();
      });
    } else {
      walk_body();
    }
    depth_ = depth;
  }

  void WalkTypeSwitch(const syntax::Node& node) {
    Walk(node.a);
    Walk(node.c);
    for (NodeId clause : tree_.List(node.d)) {
      Declare(body_.ClauseVar(clause));
      WalkList(tree_[clause].b);
    }
  }

  void CollectTargets(NodeId id) {
    if (tree_.KindOf(id) < Syntax::kEmpty) return;
    frames_.back().targets.insert(id);
    tree_.ForEachChild(id, [&](NodeId child) { CollectTargets(child); });
  }

  // Each range body that the exit leaves hands it to its parent.
  void NoteExit(Exit exit) {
    for (auto frame = frames_.rbegin(); frame->vars == nullptr; ++frame) {
      if (frame->node == exit.target || frame->targets.contains(exit.target)) return;
      std::vector<Exit>& exits = result_.functions_[frame->node].exits;
      if (std::ranges::find(exits, exit) == exits.end()) exits.push_back(exit);
    }
  }

  void NoteReturn(const syntax::Node& node) {
    if (frames_.back().vars != nullptr) return;
    NoteExit({Syntax::kReturn, NodeId::kNone});
    if (node.a == NodeId::kNone) return;
    auto real = std::find_if(frames_.rbegin(), frames_.rend(), [](const Frame& frame) { return frame.vars; });
    for (const types::Var* result : real->vars->results) Assign(result);
  }

  void NoteDefer() {
    for (auto frame = frames_.rbegin();; ++frame) {
      result_.functions_[frame->node].defers = true;
      if (frame->vars != nullptr) return;
    }
  }

  const types::Body& body_;
  const syntax::Tree& tree_;
  Captures& result_;
  std::vector<State> states_;
  std::vector<Frame> frames_;
  int depth_ = 0;
};

Captures::Captures(const types::Body& body) : variables_(body.locals.size()) {
  CaptureFinder(body, *this).Run();
}

}  // namespace goral::ssagen
