#include "runtime/control/requests.hpp"

#include <algorithm>

#include "runtime/mobility/quickest_route.hpp"

namespace underfoot {
namespace {

/// Few enough to fit a reply, however large each is.
constexpr uint32_t kMostEventsInReply = 60;

void put_status(ByteWriter& out, const HazardStatus& status) {
  out.put(status.totals);
  out.put(status.leaf_spacing);
  out.put<uint8_t>(status.has_rivers ? 1 : 0);
  out.put_text(status.state_hash);
  out.put(status.lowest);
}

HazardStatus status_from(const Bytes& answer) {
  ByteReader in(answer);
  return {in.get<HazardTotals>(), in.get<double>(), in.get<uint8_t>() != 0, in.get_text(),
          in.get<double>()};
}

void put_events(ByteWriter& out, const RunState& run, uint32_t generation, uint32_t most) {
  if (generation == 0 || generation > run.generation()) {
    throw Error("no event made generation " + std::to_string(generation) + "; the present one is " +
                std::to_string(run.generation()));
  }
  const uint32_t count = std::min({most, kMostEventsInReply, run.generation() - generation + 1});
  out.put(count);
  for (uint32_t i = 0; i < count; ++i) put_timed_event(out, run.log().at(generation - 1 + i));
}

Bytes bytes_of(const Route& route) {
  ByteWriter out;
  out.put(route.length);
  out.put(route.time);
  out.put(route.generation);
  out.put(static_cast<uint32_t>(route.x.size()));
  for (const auto* values : {&route.x, &route.y, &route.z}) {
    out.put_bytes(values->data(), values->size() * sizeof(double));
  }
  return out.take();
}

Bytes bytes_of(const MobilityMap& map) {
  ByteWriter out;
  out.put(map.grid);
  out.put_bytes(map.ratings.data(), map.ratings.size() * sizeof(Rating));
  return out.take();
}

template <class Work>
PendingAnswer answer_of(Work work) {
  return [work = std::move(work)] { return bytes_of(work()); };
}

}  // namespace

HazardStatus ask_to_apply(const Ask& ask, const Event& event) {
  check_event_form(event);
  ByteWriter question;
  put_event(question, event);
  return status_from(ask(RequestKind::apply, question.take()));
}

HazardStatus ask_for_hazards(const Ask& ask) {
  return status_from(ask(RequestKind::hazards, {}));
}

std::vector<TimedEvent> ask_for_events(const Ask& ask, uint32_t generation, uint32_t most) {
  ByteWriter question;
  question.put(generation);
  question.put(most);
  const Bytes answer = ask(RequestKind::events, question.take());
  ByteReader in(answer);
  std::vector<TimedEvent> events(in.get_count(sizeof(double)));
  require(!events.empty(), "the server's answer is empty");
  for (TimedEvent& timed : events) timed = get_timed_event(in);
  return events;
}

Route ask_for_route(const Ask& ask, const RouteRequest& request) {
  ByteWriter question;
  question.put(request);
  const Bytes answer = ask(RequestKind::route, question.take());
  ByteReader in(answer);
  Route route;
  route.length = in.get<double>();
  route.time = in.get<double>();
  route.generation = in.get<uint32_t>();
  const size_t points = in.get_count(3 * sizeof(double));
  require(points >= 2, "the server's answer is empty");
  for (auto* values : {&route.x, &route.y, &route.z}) {
    values->resize(points);
    std::memcpy(values->data(), in.get_bytes(points * sizeof(double)).data(),
                points * sizeof(double));
  }
  return route;
}

MobilityAnswer ask_for_mobility(const Ask& ask, const MobilityRequest& request) {
  ByteWriter question;
  question.put(request);
  MobilityAnswer map{{}, ask(RequestKind::mobility, question.take())};
  ByteReader in(map.bytes);
  map.grid = in.get<MobilityGrid>();
  const size_t pixels = map.pixels();
  require(pixels > 0 && pixels <= kMaxMobilityPixels, "the server's map has no sound size");
  in.get_bytes(pixels * sizeof(Rating));  // Throws if the answer is cut short.
  return map;
}

PendingAnswer answer_request(RunState& run, RequestKind kind, std::span<const uint8_t> question,
                             const std::function<void(Event)>& carry_out) {
  ByteReader in(question);
  ByteWriter out;
  switch (kind) {
    case RequestKind::apply:
      carry_out(get_event(in));
      put_status(out, run.status());
      break;
    case RequestKind::hazards:
      put_status(out, run.status());
      break;
    case RequestKind::events: {
      const auto generation = in.get<uint32_t>();
      put_events(out, run, generation, in.get<uint32_t>());
      break;
    }
    case RequestKind::route: {
      const auto request = in.get<RouteRequest>();
      return answer_of(request.vehicle.struct_size == 0
                           ? run.router().prepare(request)
                           : prepare_quickest_route(run.router(), request));
    }
    case RequestKind::mobility:
      return answer_of(prepare_mobility_map(run.router(), in.get<MobilityRequest>()));
    default:
      throw Error(Fault::version, "does not know that request; run a newer release");
  }
  return ready_answer(out.take());
}

}  // namespace underfoot
