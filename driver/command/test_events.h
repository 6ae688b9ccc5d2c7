// Turns the output of a test into the events of `go test -json`.
#pragma once

#include <string>
#include <string_view>

namespace goral::driver {

// `output` is that of a run with -test.v=test2json, and the summary line. `verdict` is pass, fail or skip.
std::string TestEvents(std::string_view package, std::string_view output, std::string_view verdict,
                       double seconds);

}  // namespace goral::driver
