/// The host threads of a rank. No result depends on their number.
#pragma once

#include "core/parallel/communicator.hpp"
#include "core/types.hpp"

namespace eddyline {

/// One, until it is set. An `MpiSession` sets it to `cores_of_rank`.
int thread_count();
/// Not while threads are at work.
void set_thread_count(int count);

/// Collective. The cores that this process may use, less those that go to the other ranks that may use them too.
int cores_of_rank(const Communicator& communicator);

/// How the items of a loop are dealt out.
enum class Load {
  even,   ///< Each thread takes one span, and the same one each time, which it then finds in its cache.
  uneven  ///< Threads that have finished take work from the others.
};

/// A reference to anything that takes a `Range`, which costs no allocation.
class SpanBody {
 public:
  template <class Body>
  SpanBody(const Body& body)  // NOLINT(bugprone-forwarding-reference-overload)
      : body_(&body), call_([](const void* given, Range span) { (*static_cast<const Body*>(given))(span); }) {}
  void operator()(Range span) const { call_(body_, span); }

 private:
  const void* body_;
  void (*call_)(const void*, Range);
};

/// Calls `body` for spans that make up `items`, on all threads, and returns when all are done. Each span begins a
/// multiple of `grain` items after the first. The body must not call MPI, launch or allocate on a device, or log. If it
/// throws, the error of the first span that failed is passed on, which is the one that a plain loop would meet.
void for_each_span(Range items, Index grain, Load load, SpanBody body);

/// Calls `body(i)` for each i below `count`, as `for_each_span`. A thread takes `grain` items or more at a time.
template <class Body>
void parallel_for(Index count, const Body& body, Index grain = 512) {
  for_each_span({0, count}, grain, Load::uneven, [&](Range span) {
    for (Index i = span.begin; i < span.end; ++i) body(i);
  });
}

}  // namespace eddyline
