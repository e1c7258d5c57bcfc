// Long work in the background, which the page follows and can cancel.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/json/json.hpp"
#include "base/reporter.hpp"
#include "layout-tool/server/routes.hpp"

namespace underfoot::tool {

/// Thread-safe.
class Jobs {
 public:
  /// The reporter keeps notes and warnings, and its progress() throws once the job is cancelled.
  using Work = std::function<Json(Reporter&)>;

  Jobs() = default;
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;
  ~Jobs() { stop(); }

  /// Cancels the last job of this kind, and begins once that has ended. Returns {"job": id}.
  Json start(const std::string& kind, Work work);
  /// {state: "running" | "done" | "failed" | "cancelled", stage, done, total, notes, warnings,
  /// error, result}. Waits up to `seconds` for the job to end.
  Json status(int id, double seconds) const;
  /// {kind: id} of the jobs whose end nobody has been told of, for a page that has been reloaded.
  Json unreported() const;
  /// A job that is past its last call of progress() still ends as "done".
  void cancel(int id);
  /// Cancels every job, waits for them, and refuses new ones.
  void stop();

 private:
  class Job;
  std::shared_ptr<Job> find(int id) const;

  mutable std::mutex mutex_;
  /// By kind. The job before the latest is kept, since it may have been done before it was
  /// cancelled.
  std::map<std::string, std::shared_ptr<Job>> latest_, previous_;
  int started_ = 0;
  bool stopped_ = false;
};

/// GET api/job?id=N and POST api/cancel {id}.
void add_job_routes(Routes& routes, Jobs& jobs);

}  // namespace underfoot::tool
