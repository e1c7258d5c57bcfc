// `underfoot-cigi`: answers a CIGI host's questions about the terrain, as an image generator would.

#include <cmath>

#include "adapters/cigi/service.hpp"
#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/text/strings.hpp"

namespace underfoot::cigi {
namespace {

using gateway::CommandLine;

gateway::Usage usage() {
  return {"underfoot-cigi",
          "FILE.ufdb | --attach NAME [OPTIONS]",
          "Answers CIGI 3.3 requests for heights of terrain and lines of sight, over UDP.",
          {{"--attach", "NAME", "Use a served terrain, with its events, in place of a file"},
           {"--bind", "ADDRESS", "The address to listen on; 127.0.0.1 by default"},
           {"--port", "N", "The port to listen on; 8004 by default, and 0 for any"},
           {"--reply-to", "HOST:PORT", "Send replies there, and not to the sender"},
           {"--rate", "HZ", "Send frames there at this rate, for a synchronous host"},
           {"--origin", "LAT,LON", "Where the origin of a terrain with no CRS lies"},
           {"--crs", "CRS", "What the terrain is in, if it names no CRS or a wrong one"},
           {"--z-offset", "M", "Added to the terrain's heights to give the host's altitudes"}},
          "underfoot-cigi --attach site --port 8004"};
}

uf::Terrain terrain_of(const CommandLine& line) {
  const std::optional<std::string>& file = line.operand();
  const std::optional<std::string> server = line.text("--attach");
  if (file && !server) return uf::Terrain::open(*file);
  if (server && !file) return uf::Terrain::attach(*server);
  throw Error("give either a database or --attach NAME (see --help)");
}

Geodetic origin_in(const std::string& text) {
  const size_t comma = text.find(',');
  const double latitude = parse_number(trimmed(text.substr(0, comma))).value_or(NAN);
  const double longitude = parse_number(trimmed(text.substr(comma + 1))).value_or(NAN);
  if (comma != std::string::npos && std::abs(latitude) <= 90 && std::abs(longitude) <= 180) {
    return {latitude, longitude, 0};
  }
  throw Error("--origin cannot be '" + text + "'; give latitude and longitude, as in 48.1,11.6");
}

std::string crs_of(const uf_info& info, const CommandLine& line) {
  const std::optional<std::string> crs = line.text("--crs"), origin = line.text("--origin");
  const bool has_own = *info.crs != '\0';
  if (origin && (crs || has_own)) {
    throw Error("--origin is for a terrain with no CRS, and this one has one; leave it out");
  }
  if (origin) return Geodesy::crs_around(origin_in(*origin), {info.origin[0], info.origin[1]});
  if (crs || has_own) return crs.value_or(info.crs);
  throw Error(
      "the terrain has no CRS, and CIGI's positions are latitudes and longitudes; say where it "
      "lies, with --origin LAT,LON or --crs CRS");
}

uint16_t port_in(const std::string& text, const std::string& option, int least) {
  const double port = parse_number(text).value_or(-1);
  if (port >= least && port <= 65535 && port == std::floor(port))
    return static_cast<uint16_t>(port);
  throw Error(option + ": '" + text + "' is no port; give a whole number from " +
              std::to_string(least) + " to 65535");
}

ServiceOptions service_options_of(const CommandLine& line) {
  ServiceOptions options{Endpoint::of(line.text("--bind").value_or("127.0.0.1"),
                                      port_in(line.text("--port").value_or("8004"), "--port", 0)),
                         std::nullopt, line.number("--rate", 1, 10000)};
  if (const std::optional<std::string> host = line.text("--reply-to")) {
    const size_t colon = host->rfind(':');
    if (colon == std::string::npos) throw Error("--reply-to needs a port, as in 127.0.0.1:8005");
    options.reply_to =
        Endpoint::of(host->substr(0, colon), port_in(host->substr(colon + 1), "--reply-to", 1));
  } else if (options.rate) {
    throw Error("--rate sends frames before the host has spoken, so it needs --reply-to HOST:PORT");
  }
  return options;
}

int serve(const CommandLine& line) {
  const std::atomic<bool>& stop = os::catch_stop_signals();
  const ServiceOptions options = service_options_of(line);
  const uf::Terrain terrain = terrain_of(line);
  const Geodesy geodesy(crs_of(terrain.info(), line),
                        line.number("--z-offset", -20000, 20000).value_or(0));
  Ground ground(terrain, geodesy);
  Service service(ground, options);
  gateway::say("ready: CIGI 3.3 on " + service.own().text());
  for (double check_at = 0; !stop; service.step()) {
    if (gateway::seconds_now() < check_at) continue;
    check_at = gateway::seconds_now() + 0.25;
    if (terrain.health().content_changed != 0) {
      throw Error("the server now serves another terrain; start the gateway again");
    }
  }
  gateway::say(service.summary());
  return 0;
}

}  // namespace
}  // namespace underfoot::cigi

int main(int argc, char** argv) {
  using namespace underfoot;
  return gateway::run_program(cigi::usage(), argc, argv, cigi::serve);
}
