#include "driver/command/named_packages.h"

#include <sys/wait.h>

#include <algorithm>

#include "driver/command/builder.h"
#include "driver/command/output.h"
#include "driver/command/side_by_side.h"

namespace goral::driver {
namespace {

// An exit status: the go command's refusal covers all the named packages, so it is to be printed once.
constexpr int kAllRefused = 3;
// Another: the source has errors, which other commands may share. They are yet to be printed.
constexpr int kWithheld = 4;

bool IsLiteral(const std::string& argument) {
  return argument.find("...") == std::string::npos && argument != "all" && argument != "std" &&
         argument != "cmd" && argument != "work" && argument != "tool";
}

}  // namespace

std::vector<Site> NamedPackages::All() const {
  std::vector<Site> sites = libraries;
  sites.insert(sites.end(), commands.begin(), commands.end());
  return sites;
}

Expected<NamedPackages> FindNamedPackages(SourceTree& tree, BuildFlags& flags, const Arguments& arguments) {
  NamedPackages packages;
  for (Site& site : GORAL_TRY(flags.Match(tree, arguments))) {
    Contents contents = tree.Read(site, false);
    if (contents.error.empty() && contents.files.empty() && contents.has_tests) {
      auto names_it = [&](const std::string& given) {
        return IsLiteral(given) && tree.IsNamedBy(given, site);
      };
      if (arguments.empty() || !site.listed_files.empty() || std::ranges::any_of(arguments, names_it))
        return Error("{}: no non-test Go files in {}", site.import_path, site.folder);
      continue;
    }
    (contents.name == "main" ? packages.commands : packages.libraries).push_back(std::move(site));
  }
  return packages;
}

Expected<void> CompilePackages(const SourceTree& tree, const BuildFlags& flags,
                               const std::vector<Site>& sites) {
  if (sites.empty()) return {};
  Builder& builder = *GORAL_TRY(Builder::Make(tree, flags));
  for (const Site& site : sites) builder.loader().Add(site);
  return builder.Compile();
}

Expected<void> LinkCommand(const SourceTree& tree, const BuildFlags& flags, const Site& site,
                           const std::string& output) {
  Builder& builder = *GORAL_TRY(Builder::Make(tree, flags));
  return builder.Link(builder.loader().Add(site), output);
}

Expected<void> BuildTogether(const SourceTree& tree, const BuildFlags& flags, const NamedPackages& packages,
                             const std::vector<std::string>& outputs) {
  if (packages.size() == 1 && !outputs.empty())
    return LinkCommand(tree, flags, packages.commands[0], outputs[0]);
  std::vector<std::string> drafts;
  drafts.reserve(packages.commands.size());
  while (drafts.size() < packages.commands.size())
    drafts.push_back(GORAL_TRY(flags.context.NewWorkPath("draft")));
  Loader* anticipated = nullptr;
  auto link = [&](size_t index) -> Expected<void> {
    Builder& builder = *GORAL_TRY(Builder::Make(tree, flags, anticipated));
    builder.WithholdErrors();
    Expected<void> linked = builder.Link(builder.loader().Add(packages.commands[index]), drafts[index]);
    if (builder.has_withheld_errors()) return Reported(kWithheld);
    return builder.has_go_refused() ? Reported(kAllRefused) : linked;
  };
  bool ok = true;
  bool are_errors_withheld = false;
  auto goes_on_after = [&](int status) {
    ok &= status == 0;
    are_errors_withheld = WEXITSTATUS(status) == kWithheld;
    return !are_errors_withheld && WEXITSTATUS(status) != kAllRefused;
  };
  // The first goes alone, and leaves in the cache what the others share with it.
  int first = drafts.empty() ? 0 : GORAL_TRY(flags.context.RunInCopy([&] { return link(0); }));
  if (goes_on_after(first) && drafts.size() > 1) {
    if (drafts.size() > 2) anticipated = Builder::Anticipate(tree, flags, packages.commands, false);
    GORAL_TRY(BuildSideBySide(
        flags, drafts.size() - 1, [&](size_t index) { return link(index + 1); },
        [&](size_t /*index*/, const Outcome& outcome) {
          fmt::print(stderr, "{}", outcome.messages);
          return goes_on_after(outcome.status);
        }));
  }
  if (are_errors_withheld) {
    GORAL_TRY(CompilePackages(tree, flags, packages.All()));
    return Error("the source changed during the build");
  }
  if (!ok) return Reported();
  GORAL_TRY(CompilePackages(tree, flags, packages.libraries));
  if (flags.dry_run) return {};
  for (const std::string& output : outputs) GORAL_TRY(CheckOutput(output));
  for (size_t i = 0; i < outputs.size(); ++i) GORAL_TRY(MoveOutput(drafts[i], outputs[i]));
  return {};
}

}  // namespace goral::driver
