// Shows users what the optimizer did: the notes of -gcflags=-m and -d=ssa/check_bce, and GOSSAFUNC's page.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <tuple>

#include "driver/report/package_flags.h"
#include "driver/report/page.h"
#include "frontend/ssagen/outline.h"
#include "frontend/types/program.h"
#include "middle/ipo/inline.h"

namespace goral::driver {

class Reports;

// What is wanted of one function.
struct Report {
  using Subject = ssagen::Outline::Subject;

  // Where the function's own source has the place, or the inlined call that leads to it.
  Pos PosOf(const ssa::Func& func, ssa::LocId loc) const;
  // A symbol or type as the function's package would write it.
  std::string Shorten(std::string_view name) const;

  Reports& all;
  const ssagen::Outline& outline;
  PackageFlags flags;
  std::unique_ptr<Page> page;
};

// Any thread may call any member but WritePage.
class Reports {
 public:
  // `page_function` is the value of GOSSAFUNC. Without a package, it names a function of those in `named`.
  Reports(Diagnostics& diagnostics, std::string_view page_function, std::vector<const types::Package*> named);

  bool wants_page() const { return !page_function_.empty(); }
  // For each function that has just been translated. Returns null if nothing is wanted of it.
  Report* Begin(const ssa::Func& func, std::shared_ptr<const ssagen::Outline> outline, PackageFlags flags);
  // The allocation with this layout, or without one the indirect call, in whichever function's source.
  const Report::Subject* FindSubject(const ssa::Loc& loc, uint32_t layout = kNoLayout);
  // The allocation of any layout.
  const Report::Subject* FindAllocation(const ssa::Loc& loc);
  // If one is wanted. It goes to the current folder if `folder` is empty. Prints what came of it, and returns
  // false if the page could not be written.
  bool WritePage(const std::string& folder);

  Diagnostics& diagnostics;

 private:
  static constexpr uint32_t kNoLayout = UINT32_MAX;

  bool IsPageFunction(const ssa::Func& func, const types::Package& package) const;

  std::string page_function_;
  std::vector<const types::Package*> named_;
  std::mutex mutex_;
  std::deque<Report> reports_;
  std::multimap<std::string_view, std::shared_ptr<const ssagen::Outline>> outlines_;  // By display name.
  std::map<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t>, const Report::Subject*> subjects_;
};

// Each adds the notes that the report's flags ask for. `budget` is what OfferForInlining returned.
void NoteInlining(const Report& report, const ssa::Func& func, const ipo::Summary& summary, int budget,
                  const ipo::InlineLog& log);
void NoteEscapes(const Report& report, const ssa::Func& func, ipo::SummaryLookup lookup);
void NoteBoundsChecks(const Report& report, const ssa::Func& func);

}  // namespace goral::driver
