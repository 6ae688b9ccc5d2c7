// goral build.
#include <unistd.h>

#include <algorithm>
#include <map>

#include "driver/command/builder.h"
#include "driver/command/named_packages.h"
#include "driver/command/progress.h"
#include "driver/command/side_by_side.h"
#include "driver/command/target_table.h"
#include "driver/command/verbs.h"
#include "support/files.h"

namespace goral::driver {
namespace {

constexpr char kBuildHelp[] =
    R"(Build compiles the packages. For one main package it writes an executable. If the
output is a directory, each main package's executable goes there.)";

// One step of a build for several targets: a command, or all the other packages.
struct Step {
  const SourceTree* tree;
  std::vector<Site> sites;
  bool is_command;
  bool is_replaced = false;  // A later command has the same name, and that one is written.
};

Expected<void> Take(const Step& step, const BuildFlags& flags, const std::string& output) {
  if (!step.is_command) return CompilePackages(*step.tree, flags, step.sites);
  const ssa::Target& target = *step.tree->settings().target;
  const Site& site = step.sites[0];
  std::string path =
      fmt::format("{}/{}_{}/{}", output, target.goos, target.goarch, ExecutableName(*step.tree, site));
  return LinkCommand(*step.tree, flags, site, output.empty() || step.is_replaced ? "/dev/null" : path);
}

// Says nothing, since a step has already printed the errors.
Expected<bool> CompilesAlone(const SourceTree& tree, const BuildFlags& flags, const Site& site) {
  auto compile = [&]() -> Expected<void> {
    for (int file : {STDOUT_FILENO, STDERR_FILENO}) dup2(GORAL_TRY(CreateLog("/dev/null")), file);
    return CompilePackages(tree, flags, {site});
  };
  return GORAL_TRY(flags.context.RunInCopy(compile)) == 0;
}

// A step takes code from one that has ended, for another system of its kind. So the first of each kind go
// first.
void PutOffLaterOfKind(std::vector<Step>& steps, std::span<const std::unique_ptr<SourceTree>> trees) {
  std::map<Digest, int> counts;
  std::map<const SourceTree*, int> ranks;
  for (const std::unique_ptr<SourceTree>& tree : trees) ranks[tree.get()] = counts[CodeKindOf(*tree)]++;
  std::ranges::stable_sort(steps, {}, [&](const Step& step) { return ranks.at(step.tree); });
}

Expected<void> BuildForAll(const std::vector<const ssa::Target*>& targets, BuildFlags& flags,
                           const Arguments& patterns, const std::string& output) {
  std::vector<std::unique_ptr<SourceTree>> trees;
  std::vector<Step> steps;
  for (const ssa::Target* target : targets) {
    SourceTree& tree = *trees.emplace_back(GORAL_TRY(flags.OpenTree(target)));
    NamedPackages packages = GORAL_TRY(FindNamedPackages(tree, flags, patterns));
    for (const Site& site : packages.commands) {
      for (Step& step : steps)
        step.is_replaced |= step.tree == &tree && CommandName(step.sites[0]) == CommandName(site);
      steps.push_back({&tree, {site}, true});
    }
    if (!packages.libraries.empty()) steps.push_back({&tree, packages.libraries, false});
  }
  PutOffLaterOfKind(steps, trees);
  ProgressLine line;
  auto show = [&](size_t index) {
    if (index == steps.size()) return;
    line.Show(fmt::format("{}/{} {} {}", index + 1, steps.size(),
                          TargetName(*steps[index].tree->settings().target),
                          steps[index].sites[0].import_path));
  };
  std::vector<bool> successes;
  show(0);
  GORAL_TRY(BuildSideBySide(
      flags, steps.size(), [&](size_t index) { return Take(steps[index], flags, output); },
      [&](size_t index, const Outcome& outcome) {
        line.Erase();
        if (!outcome.messages.empty())
          fmt::print(stderr, "{}:\n{}", TargetName(*steps[index].tree->settings().target), outcome.messages);
        successes.push_back(outcome.status == 0);
        show(index + 1);
        return true;
      }));
  TargetTable table(targets);
  bool ok = true;
  for (size_t index = 0; const Step& step : steps) {
    const ssa::Target& target = *step.tree->settings().target;
    bool built = successes[index++];
    for (const Site& site : step.sites) {
      bool passed = built || (step.sites.size() > 1 && GORAL_TRY(CompilesAlone(*step.tree, flags, site)));
      table.Add(site.import_path, target, passed ? Result::kPassed : Result::kFailed);
    }
    ok &= built;
  }
  if (!flags.json) table.Print();
  if (!ok) return Reported();
  return {};
}

// The packages' own errors say more than that they do not suit the output.
Failure RefuseOutput(const SourceTree& tree, const BuildFlags& flags, const NamedPackages& packages,
                     const std::string& message) {
  GORAL_TRY(CompilePackages(tree, flags, packages.libraries));
  return {message};
}

Expected<void> BuildForOne(BuildFlags& flags, const Arguments& patterns, const std::string& output) {
  std::unique_ptr<SourceTree> opened = GORAL_TRY(flags.OpenTree());
  SourceTree& tree = *opened;
  NamedPackages packages = GORAL_TRY(FindNamedPackages(tree, flags, patterns));
  bool is_one_command = packages.size() == 1 && packages.libraries.empty();
  if (output.ends_with('/') || IsFolder(output)) {
    if (packages.commands.empty()) return RefuseOutput(tree, flags, packages, "no main packages to build");
    std::vector<std::string> outputs;
    outputs.reserve(packages.commands.size());
    for (const Site& site : packages.commands)
      outputs.push_back(JoinPath(output, ExecutableName(tree, site)));
    if (tree.settings().is_c_library && packages.size() > 1)
      return Error("-buildmode={} requires exactly one main package", flags.build_mode);
    return BuildTogether(tree, flags, packages, outputs);
  }
  if (is_one_command) {
    const Site& site = packages.commands[0];
    return LinkCommand(
        tree, flags, site,
        output.empty() ? ExecutableName(tree, site) + (flags.build_mode == "c-archive" ? ".a" : "") : output);
  }
  if (output.empty() || output == "/dev/null") return CompilePackages(tree, flags, packages.All());
  if (flags.names_build_mode)
    return Error("-buildmode={} requires exactly one main package", flags.build_mode);
  if (packages.size() == 0) return Error("no packages to build");
  if (packages.size() > 1) return Error("cannot write multiple packages to non-directory {}", output);
  return RefuseOutput(tree, flags, packages,
                      fmt::format("cannot write {}: {} is not a main package, and Goral writes no archives",
                                  output, packages.libraries[0].import_path));
}

}  // namespace

Expected<void> BuildVerb(Context& context, const Arguments& arguments) {
  Flags flags(context, "build", "[-o output] [build flags] [packages]", kBuildHelp);
  std::string output;
  std::string targets;
  flags.String("o output", output, "write the executable to this file or directory");
  flags.String("targets list", targets,
               "build for each GOOS/GOARCH of a comma-separated list, or for all,\n"
               "into the directory GOOS_GOARCH below the output");
  BuildFlags build(flags);
  Arguments patterns = GORAL_TRY(flags.Parse(arguments));
  return targets.empty() ? BuildForOne(build, patterns, output)
                         : BuildForAll(GORAL_TRY(FindTargets(targets)), build, patterns,
                                       output == "/dev/null" ? "" : output);
}

}  // namespace goral::driver
