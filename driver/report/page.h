// ssa.html: one function at each stage of the compiler.
#pragma once

#include <functional>
#include <string>

#include "frontend/ssagen/outline.h"

namespace goral::driver {

class Page {
 public:
  Page(const ssa::Func& func, const ssagen::Outline& outline);

  Name symbol() const { return symbol_; }
  // The display names of the functions that have been inlined so far.
  const std::vector<Name>& inlined() const { return inlined_; }

  // To be called after each pass. While it lives, it sees which rules the thread applies.
  std::function<void(std::string_view pass, const ssa::Func&)> Recorder();
  void AddAssembly(std::string_view listing);
  void AddSource(Name function, const ssagen::Outline& outline);
  std::string Html() const;

 private:
  Name symbol_;
  const ssa::Target& target_;
  std::vector<Name> inlined_;
  std::string sources_;
  std::string panes_;  // Those after the source.
  std::string last_pass_;
};

// source_panes.cpp
std::string SourceRows(const ssagen::Outline& outline);
std::string TokenRows(const ssagen::Outline& outline);
std::string SyntaxRows(const ssagen::Outline& outline);

}  // namespace goral::driver
