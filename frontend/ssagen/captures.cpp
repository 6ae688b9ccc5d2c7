// Assumes that statements run in the order of the walk, but for these, where an assignment that the walk has
// passed may still be to come: loops, all that follows a label, and the clauses of a switch or select. Within
// an expression only a closure can assign, and that boxes the variable in any case.
#include "frontend/ssagen/captures.h"

#include <algorithm>
#include <unordered_set>

#include "frontend/syntax/views.h"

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
      if (node.kind == Syntax::kIndex)
        is_part = MayBe(body_.TypeOf(syntax::IndexExpr(tree_, id).operand()), types::Kind::kArray);
      if (!is_part) return nullptr;
      id = syntax::OperandOf(tree_, id);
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
  void WalkClauses(syntax::NodeList clauses) {
    int depth = depth_;
    for (NodeId clause : clauses) {
      bool has_closure = tree_.KindOf(clause) == Syntax::kCase
                             ? std::ranges::any_of(syntax::Case(tree_, clause).values(),
                                                   [&](NodeId id) { return HasClosure(id); })
                             : HasClosure(syntax::CommCase(tree_, clause).communication());
      if (has_closure) depth_ = depth + 1;
    }
    WalkList(clauses);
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

  void WalkList(syntax::NodeList list) {
    for (NodeId item : list) Walk(item);
  }

  void WalkAssignment(syntax::NodeList targets, syntax::NodeList values) {
    WalkList(values);
    AssignOrDeclare(targets);
    NoteConstants(targets, values);
  }

  void Walk(NodeId id) {
    if (id == NodeId::kNone || body_.IsType(id) || body_.ValueOf(id) != nullptr) return;
    const syntax::Node& node = tree_[id];
    switch (node.kind) {
      case Syntax::kName:
        if (const types::Var* var = LocalOf(id)) Use(*var);
        return;
      case Syntax::kSelector: return WalkSelector(id);
      case Syntax::kUnary: {
        syntax::Unary unary(tree_, id);
        if (unary.op() == syntax::Op::kAddress) TakeAddress(unary.operand());
        return Walk(unary.operand());
      }
      case Syntax::kSlice: {
        NodeId operand = syntax::SliceExpr(tree_, id).operand();
        if (MayBe(body_.TypeOf(operand), types::Kind::kArray)) TakeAddress(operand);
        return WalkChildren(id);
      }
      case Syntax::kFuncLit:
        return WalkFunction(id, &body_.VarsOf(id), [&] { Walk(syntax::FuncLit(tree_, id).body()); });
      case Syntax::kConstSpec:
      case Syntax::kTypeSpec: return;
      case Syntax::kVarSpec: {
        syntax::VarSpec spec(tree_, id);
        return WalkAssignment(spec.names(), spec.values());
      }
      case Syntax::kAssign:
      case Syntax::kDefine: {
        syntax::Assignment assignment(tree_, id);
        return WalkAssignment(assignment.targets(), assignment.values());
      }
      case Syntax::kOpAssign:
      case Syntax::kIncDec: {
        syntax::Update update(tree_, id);
        const NodeId target[] = {update.target()};
        Walk(update.value());
        return AssignOrDeclare(target);
      }
      case Syntax::kFor: return WalkFor({tree_, id});
      case Syntax::kRange: return WalkRange(id);
      case Syntax::kSwitch: {
        syntax::Switch statement(tree_, id);
        Walk(statement.init());
        Walk(statement.tag());
        return WalkClauses(statement.clauses());
      }
      case Syntax::kSelect: return WalkClauses(syntax::Select(tree_, id).clauses());
      case Syntax::kTypeSwitch: return WalkTypeSwitch({tree_, id});
      case Syntax::kLabeled:
        ++depth_;  // A goto may make a loop of what follows.
        return Walk(syntax::Labeled(tree_, id).statement());
      case Syntax::kDefer: NoteDefer(); return Walk(syntax::CallStmt(tree_, id).call());
      case Syntax::kReturn: return WalkReturn({tree_, id});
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
      TakeAddress(syntax::Selector(tree_, id).operand());
    }
    Walk(syntax::Selector(tree_, id).operand());
  }

  bool HasVariablesPerIteration() const { return body_.language_version >= 22; }

  void WalkFor(syntax::For loop) {
    Walk(loop.init());
    int depth = depth_++;
    if (tree_.KindOf(loop.init()) == Syntax::kDefine && HasVariablesPerIteration()) {
      for (NodeId name : syntax::Assignment(tree_, loop.init()).targets()) Declare(LocalOf(name));
    }
    // The post statement works on the next iteration's variables, so it comes first.
    for (NodeId part : {loop.post(), loop.condition(), loop.body()}) Walk(part);
    depth_ = depth;
  }

  void WalkRange(NodeId id) {
    syntax::Range loop(tree_, id);
    Walk(loop.operand());
    bool over_function = MayBe(body_.TypeOf(loop.operand()), types::Kind::kFunc);
    bool shared = loop.defines() && !HasVariablesPerIteration() && !over_function;
    auto walk_body = [&] {
      if (shared) {
        for (NodeId name : loop.targets()) Assign(LocalOf(name));
      } else {
        AssignOrDeclare(loop.targets());
      }
      Walk(loop.body());
    };
    if (shared) {
      for (NodeId name : loop.targets()) Declare(LocalOf(name));
    }
    int depth = depth_++;
    if (over_function) {
      WalkFunction(id, nullptr, [&] {
        CollectTargets(loop.body());
        walk_body();
      });
    } else {
      walk_body();
    }
    depth_ = depth;
  }

  void WalkTypeSwitch(syntax::TypeSwitch statement) {
    Walk(statement.init());
    Walk(statement.operand());
    for (NodeId clause : statement.clauses()) {
      Declare(body_.ClauseVar(clause));
      WalkList(syntax::Case(tree_, clause).statements());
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

  void WalkReturn(syntax::Return statement) {
    WalkList(statement.values());
    if (frames_.back().vars != nullptr) return;
    NoteExit({Syntax::kReturn, NodeId::kNone});
    if (statement.values().empty()) return;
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
