#include "frontend/ssagen/dynamic_types.h"

#include "frontend/syntax/views.h"

namespace goral::ssagen {
namespace {

using syntax::NodeId;

// Returns false if the statement may make the function return anything but `type`, which the first return
// sets.
bool ReturnsOnly(const types::Body& body, NodeId id, const Type*& type) {
  const syntax::Tree& tree = *body.tree;
  const syntax::Node& node = tree[id];
  if (node.kind < syntax::Kind::kEmpty) return true;
  // A deferred call may change the result, or recover.
  if (node.kind == syntax::Kind::kDefer) return false;
  if (node.kind == syntax::Kind::kReturn) {
    syntax::NodeList values = syntax::Return(tree, id).values();
    if (values.empty() || body.IsNil(values[0])) return false;
    const Type* returned = types::DefaultType(body.TypeOf(values[0]));
    if (type == nullptr) type = returned;
    return returned == type && types::Underlying(returned)->kind != Kind::kInterface;
  }
  if (node.kind == syntax::Kind::kIf) {
    syntax::If statement(tree, id);
    if (const types::Constant* condition = body.ValueOf(statement.condition()))
      return ReturnsOnly(body, condition->AsBool() ? statement.then() : statement.otherwise(), type);
  }
  bool only = true;
  tree.ForEachChild(id, [&](NodeId child) { only = only && ReturnsOnly(body, child, type); });
  return only;
}

}  // namespace

const Type* DynamicTypeOfResult(Context& context, const types::Func& func) {
  const types::Body* body =
      func.has_body && func.type_params.empty() ? context.program.CheckedBody(func) : nullptr;
  const Type* type = nullptr;
  return body != nullptr && ReturnsOnly(*body, body->tree->root(), type) ? type : nullptr;
}

}  // namespace goral::ssagen
