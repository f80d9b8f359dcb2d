#pragma once

#include <map>
#include <mutex>
#include <thread>

namespace tolera {

// Something that is costly to make, or works faster once it holds records, for each thread.
template <class T>
class PerThread {
 public:
  template <class... Arguments>
  T& own(const Arguments&... arguments) {
    const std::lock_guard lock(mutex_);
    return all_.try_emplace(std::this_thread::get_id(), arguments...).first->second;
  }

 private:
  std::map<std::thread::id, T> all_;
  std::mutex mutex_;
};

}  // namespace tolera
