#include <mutex>

#include "acl/acl_rt.h"
#include "acl/status.h"
#include "runtime/context.h"

using namespace tolera;
using namespace tolera::acl;
using runtime::Marker;

namespace {

// The latest record of an event. Waits that are already queued hold on to the marker that they were given.
class Event {
 public:
  static constexpr std::string_view kNoun = "event";

  explicit Event(uint32_t flags) : flags_(flags) {}

  std::shared_ptr<const Marker> marker() const {
    const std::lock_guard lock(mutex_);
    return marker_;
  }
  void set_marker(std::shared_ptr<const Marker> marker) {
    const std::lock_guard lock(mutex_);
    marker_ = std::move(marker);
  }
  bool is_timed() const { return (flags_ & ACL_EVENT_TIME_LINE) != 0; }

 private:
  const uint32_t flags_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Marker> marker_;
};

std::shared_ptr<Event> event_of(aclrtEvent event) { return Handles<Event>::get(event, "event"); }

void create_event(aclrtEvent* event, uint32_t flags) {
  required(event, "event");
  runtime::current_device();
  *event = Handles<Event>::add(std::make_shared<Event>(flags));
}

bool is_complete(aclrtEvent event) {
  const auto marker = event_of(event)->marker();
  return !marker || marker->reached();
}

std::shared_ptr<const Marker> timed_marker(aclrtEvent handle, std::string_view name) {
  const auto event = Handles<Event>::get(handle, name);
  if (!event->is_timed()) {
    refuse(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "{} was created without ACL_EVENT_TIME_LINE", name);
  }
  auto marker = event->marker();
  if (!marker) refuse(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "{} has not been recorded", name);
  marker->wait();
  return marker;
}

}  // namespace

aclError aclrtCreateEvent(aclrtEvent* event) {
  return guard([&] { create_event(event, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE); });
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) {
  return guard([&] { create_event(event, flag); });
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
  return guard([&] { create_event(event, flag); });
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return guard([&] { Handles<Event>::take(event, "event"); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return guard([&] { event_of(event)->set_marker(runtime::find_stream(stream)->mark()); });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return guard([&] {
    runtime::find_stream(stream);
    event_of(event)->set_marker(nullptr);
  });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return guard([&] {
    const auto waiting = runtime::find_stream(stream);
    if (auto marker = event_of(event)->marker()) waiting->wait_for(std::move(marker));
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return guard([&] {
    if (const auto marker = event_of(event)->marker()) marker->wait();
  });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return guard([&] {
    required(status, "status");
    *status = is_complete(event) ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
  });
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) {
  return guard([&] {
    required(status, "status");
    *status = is_complete(event) ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
  });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  return guard([&] {
    required(ms, "ms");
    const auto start = timed_marker(startEvent, "startEvent");
    const double elapsed = timed_marker(endEvent, "endEvent")->milliseconds_since(*start);
    if (elapsed < 0) refuse(ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL, "endEvent came {} ms before startEvent", -elapsed);
    *ms = static_cast<float>(elapsed);
  });
}
