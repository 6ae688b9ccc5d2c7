// Fills in an Outline while its function is translated.
#pragma once

#include "frontend/ssagen/emitter.h"
#include "frontend/ssagen/outline.h"

namespace goral::ssagen {

class Outliner {
 public:
  // Names the subjects that are made while it lives, but for those that an inner scope names. With a null
  // outliner it does nothing.
  class Scope {
   public:
    // They are called `text` or, without that, what the expression spells.
    Scope(Outliner* outliner, syntax::NodeId expression, const char* text = nullptr)
        : outliner_(outliner), first_(Next()), expression_(expression), text_(text) {}
    Scope(Outliner* outliner, const types::Var& var) : outliner_(outliner), first_(Next()), var_(&var) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (outliner_ != nullptr) outliner_->Close(*this);
    }

   private:
    friend class Outliner;
    size_t Next() const { return outliner_ != nullptr ? outliner_->func_.values.size() : 0; }

    Outliner* outliner_;
    size_t first_;
    syntax::NodeId expression_ = syntax::NodeId::kNone;
    const char* text_ = nullptr;
    const types::Var* var_ = nullptr;
  };

  Outliner(Emitter& e, const types::Body& body, syntax::NodeId function, Pos pos);

  // Each is called in the signature's order.
  void AddParam(const types::Var& var, const TypeInfo& type);
  void AddResult(const types::Var& var, const TypeInfo& type);
  const std::shared_ptr<Outline>& outline() const { return outline_; }

 private:
  void Close(const Scope& scope);
  Outline::Subject Describe(const Scope& scope, ValueId id) const;

  ssa::Func& func_;
  const SourceMap& sources_;
  std::shared_ptr<Outline> outline_;
  uint32_t scanned_ = 0;
  std::vector<ValueId> unnamed_;  // Ascending.
};

}  // namespace goral::ssagen
