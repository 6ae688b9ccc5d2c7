// Guesses what an interface holds from the declarations of its own package. Every user of the interface
// depends on that package anyway, so the guess is the same in all programs and its code can be cached.
#include <algorithm>

#include "frontend/ssagen/context.h"

namespace goral::ssagen {
namespace {

// Each may cost a call one test.
constexpr size_t kMostImplementers = 3;

std::vector<const Type*> FindImplementers(const Type* interface) {
  std::vector<const Type*> found;
  for (const types::Object* object : interface->decl->package->objects) {
    const types::TypeName* name = object->AsTypeName();
    if (name == nullptr || name->is_alias || name->methods.empty() || !name->type_params.empty()) continue;
    const Type* pointer = types::PointerTo(name->type);
    if (!types::Implements(pointer, interface)) continue;
    if (found.size() == kMostImplementers) return {};
    found.push_back(types::Implements(name->type, interface) ? name->type : pointer);
  }
  return found;
}

}  // namespace

const std::vector<const Type*>& Context::FewImplementers(const Type* interface) {
  {
    std::lock_guard lock(implementers_mutex_);
    if (auto known = implementers_.find(interface); known != implementers_.end()) return known->second;
  }
  std::vector<const Type*> found;
  if (interface->kind == Kind::kNamed && interface->decl->package != nullptr)
    found = FindImplementers(interface);
  std::lock_guard lock(implementers_mutex_);
  return implementers_.try_emplace(interface, std::move(found)).first->second;
}

}  // namespace goral::ssagen
