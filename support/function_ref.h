// A callable that is borrowed for the length of a call, so that passing a lambda allocates nothing.
#pragma once

#include <utility>

namespace goral {

template <typename Signature>
class FunctionRef;

template <typename Result, typename... Params>
class FunctionRef<Result(Params...)> {
 public:
  template <typename Callable>
  FunctionRef(const Callable& callable)  // NOLINT(google-explicit-constructor)
      : callable_(&callable), call_([](const void* self, Params... params) -> Result {
          return (*static_cast<const Callable*>(self))(std::forward<Params>(params)...);
        }) {}

  Result operator()(Params... params) const { return call_(callable_, std::forward<Params>(params)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Params...);
};

}  // namespace goral
