#include "runtime/server/served_run.hpp"

#include <chrono>

namespace underfoot {
namespace {

/// A follower that hears no leader in this time starts without it.
constexpr double kLeaderPatienceSeconds = 2;

void check_options(const RunOptions& options) {
  const PeerOptions& peers = options.peers;
  if (!peers.leader.empty() || !peers.followers.empty()) require_replication();
  if (!peers.leader.empty() && !peers.followers.empty()) {
    throw Error("a server cannot both lead and follow; give --lead or --follow");
  }
  if (!peers.leader.empty() && (!options.journal.empty() || !options.scenario.empty())) {
    throw Error("a follower has its leader's events; give --journal and --events to the leader");
  }
  if (std::error_code unknown; equivalent(options.journal, options.scenario, unknown)) {
    throw Error(options.journal.string() + ": is named by both --journal and --events; use " +
                "--journal to go on with its run, or --events to play it again");
  }
}

double unix_time() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

ServedRun::ServedRun(const Database& database, RunOptions options, Warn warn,
                     const std::atomic<bool>& stop)
    : options_(std::move(options)),
      warn_(warn ? std::move(warn) : [](const std::string&) {}),
      stop_(stop),
      state_(database) {
  check_options(options_);
}

void ServedRun::catch_up() {
  if (!options_.scenario.empty()) scenario_ = ScenarioPlayer(options_.scenario, state_, stop_);
  if (!options_.journal.empty()) restore();
  if (!options_.peers.followers.empty()) leader_.emplace(options_.peers, wake_);
  if (!options_.peers.leader.empty()) await_leader();
}

void ServedRun::restore() {
  journal_.emplace(options_.journal, state_.database());
  EventLog& events = journal_->found().events;
  scenario_.resume_after(events, options_.journal.string());
  state_.restore(std::move(events), options_.journal.string(), [this] { return should_stop(); });
}

void ServedRun::await_leader() {
  follower_.emplace(options_.peers, wake_);
  // A long run takes a while to arrive, so there is no deadline while its leader lives.
  double deadline = monotonic_seconds() + kLeaderPatienceSeconds;
  while (!has_followed_ && !should_stop() && monotonic_seconds() < deadline) {
    os::wait_for_any({wake_.awaited()}, 0.05);
    wake_.take();
    has_followed_ = follower_->follow(state_);
    if (follower_->has_leader()) deadline = monotonic_seconds() + kLeaderPatienceSeconds;
  }
}

void ServedRun::listen(const Service& service) {
  listener_.emplace(service.names(), service.database().content_hash(),
                    std::bind_front(&ServedRun::answer, this));
}

void ServedRun::begin(const Service& service) {
  view_ = &service.view();
  state_.fit_to(*view_);
  start_clock(service.adopted());
  const uint32_t clients_have = service.generation();
  if (follower_ && !has_followed_) {
    is_published_ = clients_have == 0;
    warn_("the leader at " + follower_->leader() + " has not answered yet; clients keep " +
          "generation " + std::to_string(clients_have) + " until it does");
    return;
  }
  if (!follower_ && clients_have > state_.generation()) {
    warn_("attached clients go back from generation " + std::to_string(clients_have) + " to " +
          std::to_string(state_.generation()) +
          "; to keep events over a restart, give both servers the same --journal");
  }
  publish();
  play_due_events();
}

/// If vehicles stayed attached, the run's clock includes the time when there was no server.
/// Otherwise it resumes at the last record.
void ServedRun::start_clock(bool has_clients) {
  double resumed = state_.last_time();
  if (journal_) {
    if (const std::optional<RunStart>& last = journal_->found().last_start) {
      const double since = has_clients ? std::max(0.0, unix_time() - last->unix_time) : 0;
      resumed = std::max(resumed, last->time + since);
    }
    begin_journal({resumed, unix_time()});
  }
  clock_zero_ = monotonic_seconds() - resumed;
}

/// Vehicles need their ground more than the run needs new events, so a full disk stops only those.
void ServedRun::begin_journal(RunStart start) {
  try {
    journal_->begin(start);
  } catch (const Error& error) {
    warn_(std::string("the terrain is served, but new events are refused: ") + error.what());
  }
  if (journal_->torn_bytes() > 0) {
    warn_(options_.journal.string() + ": dropped " + size_text(journal_->torn_bytes()) +
          " of a last record that was never finished");
  }
}

void ServedRun::warm_up() {
  try {
    if (state_.status().leaf_spacing > 0) state_.hazards().tree();
  } catch (const Error& error) {
    warn_(error.what());
  }
}

void ServedRun::step() {
  listener_->attend(wake_, scenario_.next_time() - time());
  wake_.take();
  play_due_events();
  if (leader_) leader_->lead(state_);
  if (follower_) follow();
}

void ServedRun::wake() const {
  wake_.raise();
}

RunState::Commit ServedRun::journal_commit() {
  if (!journal_) return {};
  return std::bind_front(&JournalFile::append, &*journal_);
}

void ServedRun::publish() {
  state_.publish(*view_);
  is_published_ = true;
  if (leader_) leader_->lead(state_);
}

void ServedRun::play_due_events() {
  // A scenario that has fallen behind still leaves requests their turn.
  constexpr double kTurnSeconds = 0.5;
  for (const double now = time();
       scenario_.next_time() <= now && time() < now + kTurnSeconds && !stop_;) {
    try {
      state_.play(scenario_.take(), journal_commit());
      publish();
    } catch (const Error& error) {
      warn_(std::string("the scenario goes on without this event: ") + error.what());
    }
  }
}

void ServedRun::follow() {
  try {
    if (!follower_->follow(state_)) return;
    has_followed_ = true;
    publish();
  } catch (const Error& error) {
    if (!has_followed_) throw;
    is_published_ = is_published_ && follower_->is_in_step();
    warn_(error.what());
  }
}

PendingAnswer ServedRun::answer(RequestKind kind, std::span<const uint8_t> question) {
  if (kind == RequestKind::server_report) return ready_answer(bytes_of(report()));
  if (is_about_ruts(kind) && rut_keeper_ != nullptr) {
    return ready_answer(answer_about_ruts(*rut_keeper_, kind, question));
  }
  if (follower_ && kind == RequestKind::apply) {
    throw Error(Fault::permission, "follows the leader at " + follower_->leader() +
                                       "; send the event to the server there");
  }
  if (!is_published_) {
    throw Error(Fault::no_server, "is not in step with its leader at " + follower_->leader() +
                                      "; see `underfoot status`");
  }
  return answer_request(state_, kind, question, [this](Event event) {
    state_.apply({std::move(event), time()}, journal_commit());
    publish();
  });
}

ServerReport ServedRun::report() const {
  ServerReport out{{time(), scenario_.played(), scenario_.size()},
                   options_.journal.string(),
                   options_.scenario.string(),
                   "",
                   ""};
  if (leader_) {
    out.numbers.role = Role::leader;
    out.numbers.followers = leader_->followers();
  } else if (follower_) {
    out.numbers.role = Role::follower;
    out.numbers.leader_silence = follower_->silence().value_or(-1);
    out.leader = follower_->leader();
    out.problem = follower_->problem();
  }
  return out;
}

}  // namespace underfoot
