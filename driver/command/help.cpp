// goral help.
#include <fmt/core.h>

#include <algorithm>

#include "driver/command/verbs.h"
#include "driver/load/fatal.h"

namespace goral::driver {
namespace {

constexpr std::string_view kOverview =
    R"(Goral is a cross-compiler for Go. It takes the go command's verbs, flags and environment.

Usage: goral <command> [arguments]

	bug         start a bug report for the Go project
	build       compile packages and their dependencies
	clean       remove executables, or the caches
	doc         show documentation for a package or symbol
	env         print or change the environment
	fix         apply fixes suggested by static checkers
	fmt         reformat package sources
	generate    generate Go files by processing source
	get         add dependencies to the current module
	install     compile commands and put them in GOBIN
	list        list packages or modules
	mod         maintain modules
	run         compile and run a program, under an emulator if need be
	test        test packages, under an emulator if need be
	tool        run a tool of Goral's, of GOROOT or of the module
	version     print Goral's version, or an executable's
	vet         report likely mistakes in packages
	work        maintain workspaces

GOOS and GOARCH choose the target; 'goral tool dist list' shows the choices.
Use "goral help <command>" for more about a command. The go command's topics,
such as packages and modules, are there too; the topic goral has Goral's variables.
)";

struct Topic {
  std::string_view name;
  std::string_view text;
};

constexpr Topic kTopics[] = {
    {"build", R"(usage: goral build [-o output] [-targets list] [build flags] [packages or files]

Build compiles the packages. For one main package it writes an executable. If the
output is a directory, each main package's executable goes there.

-targets takes a comma-separated list of GOOS/GOARCH, or all, and writes each
target's executables to the directory GOOS_GOARCH below the output. It ends with a
table of packages by targets.

The build flags, which install, run and test take too:

	-a              take nothing from the cache
	-buildvcs       record git's commit in the executable: auto, true or false
	-C dir          change to dir first
	-debug-trace file
	                write the build's phases and passes for Chrome's trace viewer
	-gcflags '[pattern=]flags'
	                -N no optimization, -l no inlining, -B no bounds checks,
	                -S print assembly, -e report all errors,
	                -m print decisions on inlining and escapes, -m=2 with reasons,
	                -d=ssa/check_bce/debug=1 print the bounds checks that stay
	-ldflags flags  -s no symbol table, -w no DWARF,
	                -X importpath.name=value set a string
	-mod mode       vendor, or mod or readonly for the module cache
	-n              print the commands, but do not run them
	-p n            use n threads
	-pgo file       optimize by a CPU profile; auto (the default) takes default.pgo
	                from the main package's directory, and off takes none
	-tags list      comma-separated build tags
	-trimpath       record import paths in place of directories
	-v              print the names of packages outside GOROOT
	-work           print the temporary directory's name and keep it
	-x              print the commands
)"},
    {"goral", R"(GOROOT is $GOROOT, else the tree that ci/setup linked beside the goral command, else
that of a go in PATH, else one that Goral downloads through GOPROXY.

GOSSAFUNC=name writes ssa.html, which shows that function after each pass.
GOSSADIR=dir puts the page there instead, named after the function.

For work on Goral itself:

	GORAL_VERIFY=1         check the SSA after each pass, the registers and the stack maps
	GORAL_DUMP_SSA=symbol  print that function after each pass
	GORAL_RUNTIME_DIR=dir  read the runtime from dir, in place of the built-in one
)"},
    {"install", R"(usage: goral install [build flags] [packages]

Install builds each main package into $GOBIN, or else $GOPATH/bin. Commands for
another machine go to $GOPATH/bin/$GOOS_$GOARCH.
)"},
    {"run", R"(usage: goral run [-exec program] [-debug] [build flags] package or files [arguments]

Run builds a main package and runs it. A program for another machine runs under the
target's emulator, or under the program that -exec names.

With -debug the program waits for gdb, and the command that attaches is printed.
)"},
    {"test", R"(usage: goral test [build and test flags] [packages] [-args arguments]

Test builds and runs the tests, examples and fuzz seeds of each package. Tests for
another machine run under the target's emulator. When packages are named, a test
that has passed is not run again until something that it uses changes, or -count
is given.

	-c              write the test's executable, and do not run it
	-o file         write the executable to file
	-exec program   run the executable under program
	-json           print events in the format of test2json
	-targets list   test on each GOOS/GOARCH of the list, or on all

These go to the executable: -bench -benchmem -benchtime -count -cpu -failfast
-fullpath -list -parallel -run -short -shuffle -skip -timeout -v.
)"},
    {"tool", R"(usage: goral tool check [build flags] [packages]   type-check, and generate no code
       goral tool compile [gcflags] files          compile, and write no file
       goral tool dist list [-json]                print the targets
       goral tool make name [file]                 build a tool of GOROOT, and print its path
       goral tool [-n] name [arguments]            run a tool of GOROOT or of the module

Without arguments, tool lists the tools.
)"},
};

}  // namespace

int HelpVerb(const Arguments& arguments) {
  if (arguments.empty()) {
    fmt::print("{}", kOverview);
    return 0;
  }
  const Topic* topic = std::ranges::find(kTopics, arguments[0], &Topic::name);
  if (topic == std::end(kTopics)) return GoVerb(ThisCommand().arguments);
  fmt::print("{}", topic->text);
  return 0;
}

}  // namespace goral::driver
