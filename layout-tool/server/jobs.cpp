#include "layout-tool/server/jobs.hpp"

#include <atomic>
#include <chrono>
#include <climits>
#include <condition_variable>
#include <thread>
#include <vector>

#include "base/error.hpp"

namespace underfoot::tool {
namespace {

constexpr size_t kMostMessages = 200;
/// How long a question about a running job waits for it to end.
constexpr double kPatience = 0.1;

}  // namespace

class Jobs::Job : public Reporter {
 public:
  Job(int id, Work work, std::shared_ptr<Job> earlier)
      : id_(id), thread_([this, work = std::move(work), earlier = std::move(earlier)]() mutable {
          if (earlier) std::exchange(earlier, nullptr)->finish();
          run(work);
        }) {}
  ~Job() override { finish(); }

  int id() const { return id_; }
  bool is_reported() const { return reported_; }
  void cancel() { cancelled_ = true; }
  void finish() {
    std::call_once(joined_, [this] { thread_.join(); });
  }

  void note(const std::string& message) override { keep(notes_, message); }
  void warn(const std::string& message) override { keep(warnings_, message); }
  void progress(std::string_view stage, uint64_t done, uint64_t total) override {
    if (cancelled_) throw Error("cancelled");
    const std::lock_guard lock(mutex_);
    stage_ = stage;
    done_ = done;
    total_ = total;
  }

  Json status(double seconds) {
    std::unique_lock lock(mutex_);
    ended_.wait_for(lock, std::chrono::duration<double>(seconds),
                    [this] { return state_ != "running"; });
    reported_ = state_ != "running";
    return Json::object({{"state", state_},
                         {"stage", stage_},
                         {"done", done_},
                         {"total", total_},
                         {"notes", Json::array_of(notes_)},
                         {"warnings", Json::array_of(warnings_)},
                         {"error", error_},
                         {"result", result_}});
  }

 private:
  void keep(std::vector<std::string>& messages, const std::string& message) {
    const std::lock_guard lock(mutex_);
    if (messages.size() < kMostMessages) messages.push_back(message);
  }

  void run(const Work& work) {
    Json result;
    std::string state = "done", error;
    try {
      progress("", 0, 0);
      result = work(*this);
    } catch (const std::exception& failure) {
      state = cancelled_ ? "cancelled" : "failed";
      error = failure.what();
    }
    const std::lock_guard lock(mutex_);
    state_ = state;
    error_ = error;
    result_ = std::move(result);
    ended_.notify_all();
  }

  const int id_;
  std::atomic<bool> cancelled_{false}, reported_{false};
  std::mutex mutex_;
  std::condition_variable ended_;
  std::string state_ = "running", stage_, error_;
  uint64_t done_ = 0, total_ = 0;
  std::vector<std::string> notes_, warnings_;
  Json result_;
  std::once_flag joined_;
  std::thread thread_;
};

Json Jobs::start(const std::string& kind, Work work) {
  std::shared_ptr<Job> forgotten;  // Its destructor may wait, so it goes after the lock.
  const std::lock_guard lock(mutex_);
  if (stopped_) throw Error("the layout tool is stopping");
  std::shared_ptr<Job>& latest = latest_[kind];
  if (latest) latest->cancel();
  forgotten = std::exchange(previous_[kind], latest);
  latest = std::make_shared<Job>(++started_, std::move(work), latest);
  return Json::object({{"job", started_}});
}

std::shared_ptr<Jobs::Job> Jobs::find(int id) const {
  const std::lock_guard lock(mutex_);
  for (const auto* jobs : {&latest_, &previous_}) {
    for (const auto& [kind, job] : *jobs) {
      if (job && job->id() == id) return job;
    }
  }
  return nullptr;
}

Json Jobs::unreported() const {
  const std::lock_guard lock(mutex_);
  Json ids = Json::object();
  for (const auto& [kind, job] : latest_) {
    if (!job->is_reported()) ids.set(kind, job->id());
  }
  return ids;
}

Json Jobs::status(int id, double seconds) const {
  const std::shared_ptr<Job> job = find(id);
  return job ? job->status(seconds) : Json::object({{"state", "cancelled"}});
}

void Jobs::cancel(int id) {
  if (const std::shared_ptr<Job> job = find(id)) job->cancel();
}

void Jobs::stop() {
  std::unique_lock lock(mutex_);
  stopped_ = true;
  const auto jobs = std::exchange(latest_, {});
  lock.unlock();
  for (const auto& [kind, job] : jobs) job->cancel();
  for (const auto& [kind, job] : jobs) job->finish();
}

void add_job_routes(Routes& routes, Jobs& jobs) {
  routes.get("api/job", [&jobs](const Request& request) {
    return jobs.status(request["id"].integer_in(1, INT_MAX), kPatience);
  });
  routes.post("api/cancel", [&jobs](const Request& request) {
    jobs.cancel(request["id"].integer_in(1, INT_MAX));
    return Json();
  });
}

}  // namespace underfoot::tool
