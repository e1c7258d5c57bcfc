// What a server says of its run, for `underfoot status`.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/control/requests.hpp"

namespace underfoot {

enum class Role : uint32_t { alone, leader, follower };

struct ServerReport {
  struct Numbers {
    double time = 0;  ///< In the run.
    uint32_t steps_played = 0, steps = 0;
    Role role = Role::alone;
    uint32_t followers = 0;
    double leader_silence = -1;  ///< Seconds; negative if it was never heard.
  } numbers;
  std::string journal, scenario;  ///< Paths, or empty.
  std::string leader, problem;    ///< A follower's.
};

inline Bytes bytes_of(const ServerReport& report) {
  ByteWriter out;
  out.put(report.numbers);
  for (const std::string& text : {report.journal, report.scenario, report.leader, report.problem}) {
    out.put_text(text);
  }
  return out.take();
}

inline ServerReport ask_for_report(const Ask& ask) {
  const Bytes answer = ask(RequestKind::server_report, {});
  ByteReader in(answer);
  return {in.get<ServerReport::Numbers>(), in.get_text(), in.get_text(), in.get_text(),
          in.get_text()};
}

}  // namespace underfoot
