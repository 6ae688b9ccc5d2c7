// The tables in which names are looked up.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "frontend/types/object.h"
#include "support/name.h"

namespace goral::types {

// The scope of a package, a file or the universe.
class Scope {
 public:
  Object* Lookup(Name name) const { return slots_[Find(name)].object; }

  // If the name is taken, changes nothing and returns the object that has it.
  Object* Insert(Object* object) {
    Slot& slot = slots_[Find(object->name)];
    if (slot.object) return slot.object;
    slot = {object->name, object};
    if (++count_ * 2 > slots_.size()) Grow();
    return nullptr;
  }

  void ListNames(std::vector<std::string_view>& names) const {
    for (const Slot& slot : slots_) {
      if (slot.object) names.push_back(slot.name.text());
    }
  }

 private:
  struct Slot {
    Name name;
    Object* object = nullptr;
  };

  size_t Find(Name name) const {
    size_t mask = slots_.size() - 1;
    size_t at = (name.id() * uint64_t{0x9E3779B97F4A7C15} >> 32) & mask;
    while (slots_[at].object && slots_[at].name != name) at = (at + 1) & mask;
    return at;
  }
  void Grow() {
    std::vector<Slot> old(slots_.size() * 4);
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.object) slots_[Find(slot.name)] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  size_t count_ = 0;
};

// The nested blocks of one declaration. All instances on a thread share one stack of bindings and one array
// from names to their innermost binding, so they must end in the reverse order of their start.
class LocalScopes {
 public:
  // Opens a block for as long as it lives.
  class Block {
   public:
    explicit Block(LocalScopes& scopes) : scopes_(scopes), outer_start_(scopes.block_start_) {
      scopes.block_start_ = scopes.Size();
    }
    ~Block() {
      scopes_.PopTo(scopes_.block_start_);
      scopes_.block_start_ = outer_start_;
    }
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

   private:
    LocalScopes& scopes_;
    uint32_t outer_start_;
  };

  LocalScopes() : shared_(OfThisThread()), floor_(Size()), block_start_(floor_) {}
  ~LocalScopes() { PopTo(floor_); }
  LocalScopes(const LocalScopes&) = delete;
  LocalScopes& operator=(const LocalScopes&) = delete;

  Object* Lookup(Name name) const { return LookupFrom(floor_, name); }
  Object* LookupInBlock(Name name) const { return LookupFrom(block_start_, name); }
  void ListNames(std::vector<std::string_view>& names) const {
    for (uint32_t index = floor_; index < Size(); ++index)
      names.push_back(shared_.bindings[index].object->name.text());
  }
  void Insert(Object* object) {
    uint32_t id = object->name.id();
    if (id >= shared_.innermost.size()) shared_.innermost.resize(size_t{2} * id + 1);
    shared_.bindings.push_back({object, shared_.innermost[id]});
    shared_.innermost[id] = Size() - 1;
  }

 private:
  struct Binding {
    Object* object;
    uint32_t shadowed;
  };
  struct Shared {
    std::vector<Binding> bindings = {{}};  // Index 0 stands for no binding.
    std::vector<uint32_t> innermost;       // By the id of the name.
  };

  static Shared& OfThisThread() {
    thread_local Shared shared;
    return shared;
  }
  uint32_t Size() const { return static_cast<uint32_t>(shared_.bindings.size()); }
  Object* LookupFrom(uint32_t first, Name name) const {
    uint32_t index = name.id() < shared_.innermost.size() ? shared_.innermost[name.id()] : 0;
    return index >= first ? shared_.bindings[index].object : nullptr;
  }
  void PopTo(uint32_t size) {
    for (; Size() > size; shared_.bindings.pop_back()) {
      shared_.innermost[shared_.bindings.back().object->name.id()] = shared_.bindings.back().shadowed;
    }
  }

  Shared& shared_;
  uint32_t floor_;
  uint32_t block_start_;
};

}  // namespace goral::types
