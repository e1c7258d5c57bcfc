#include "compiler/readers/opendrive/georeference.hpp"

#include <fmt/format.h>

#include <map>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "base/text/words.hpp"
#include "compiler/readers/opendrive/opendrive_source.hpp"

namespace underfoot::opendrive {
namespace {

constexpr const char* kGiveCrs = "give crs (--source-crs) to say where it lies";

/// The +key=value words of a PROJ string.
struct ProjString {
  explicit ProjString(std::string_view text) {
    for (std::string_view word; !(word = take_word(text)).empty();) {
      if (word.starts_with('+')) word.remove_prefix(1);
      const size_t equals = std::min(word.find('='), word.size());
      values.emplace(word.substr(0, equals), word.substr(std::min(equals + 1, word.size())));
    }
  }

  std::string value(const std::string& key) const {
    return values.contains(key) ? values.at(key) : "";
  }
  double number(const std::string& key) const { return parse_number(value(key)).value_or(0); }
  std::string text() const {
    std::string all;
    for (const auto& [key, own] : values) all += " +" + key + (own.empty() ? "" : "=" + own);
    return all.substr(1);
  }

  std::map<std::string, std::string> values;
};

class Georeference {
 public:
  Georeference(const Network& network, const Opening& opening)
      : network_(network), opening_(opening) {}

  Crs read() const {
    std::string text(trimmed(network_.geo_reference));
    if (text.empty()) return {};
    if (text.find('[') != std::string::npos && lower_case(text).find("file") != std::string::npos)
      return local("names a file");
    if (text.find('=') != std::string::npos && text.find('[') == std::string::npos) {
      ProjString proj(text);
      if (const char* fault = mend(proj)) return local(fault);
      text = proj.text();
    }
    Crs crs;
    try {
      crs = Crs::parse(text, network_.geo_reference_where);
    } catch (const Error&) {
      return local("is no CRS that PROJ knows");
    }
    return crs.geographic() ? local("is in degrees, but OpenDRIVE is in metres") : crs;
  }

 private:
  /// Returns why it cannot be used, or null.
  const char* mend(ProjString& proj) const {
    // Heights are taken as they are, so a geoid grid that is not installed does no harm.
    for (const char* key : {"geoidgrids", "vunits", "vto_meter"}) proj.values.erase(key);
    for (const auto& [key, value] : proj.values) {
      if (value.find_first_of("/\\") != std::string::npos) return "names a file";
    }
    if (!proj.values.contains("proj") && proj.values.contains("lat_0")) {
      // RoadRunner writes only the origin, and often one that nobody chose.
      if (opening_.crs.empty()) return "has no +proj";
      proj.values.emplace("proj", "tmerc");
      if (!proj.values.contains("ellps")) proj.values.emplace("datum", "WGS84");
      opening_.reporter.note(
          network_.geo_reference_where +
          ": geoReference has no +proj, so it is taken as a transverse Mercator");
    }
    if (proj.value("proj") != "utm") return nullptr;
    const double easting =
        network_.offset.x +
        turned_to(heading_of(network_.heading), network_.roads.front().line.pose_at(0).at).x;
    const bool is_shifted = (proj.number("x_0") != 0 && proj.number("x_0") != 5e5) ||
                            (proj.number("y_0") != 0 && proj.number("y_0") != 1e7);
    if (is_shifted) return "is UTM with a +x_0 or +y_0, which PROJ ignores";
    return easting < 1e5 || easting > 1.2e6 ? "is UTM, but the roads lie outside any zone"
                                            : nullptr;
  }

  /// Takes the coordinates as local. That needs a warning only if the database has a CRS, because
  /// the roads may then miss the other sources.
  Crs local(const char* fault) const {
    const std::string message =
        fmt::format("{}: geoReference {}, so the coordinates are taken as they are; {}",
                    network_.geo_reference_where, fault, kGiveCrs);
    opening_.crs.empty() ? opening_.reporter.note(message) : opening_.reporter.warn(message);
    return {};
  }

  const Network& network_;
  const Opening& opening_;
};

}  // namespace

Crs crs_of(const Network& network, const SourceSpec& spec, Opening& opening) {
  if (!spec.crs && is_placed_on_a_map(spec)) {
    if (!trimmed(network.geo_reference).empty())
      opening.reporter.note(network.file +
                            ": `place` puts it on the map, and not its geoReference");
    return {};
  }
  Crs crs = spec.crs ? Crs::parse(*spec.crs, spec.where) : Georeference(network, opening).read();
  if (crs.empty()) return crs;
  if (crs.geographic())
    throw Error(spec.where +
                ": crs is in degrees, but OpenDRIVE is in metres; name a projected one");
  if (!crs.metric()) crs = crs.in_metres();
  if (opening.crs.empty()) {
    const Point first = network.offset.plan() + network.roads.front().line.pose_at(0).at;
    opening.crs = crs.faces_east_and_north() ? crs : crs.utm_around(first);
  }
  return crs;
}

}  // namespace underfoot::opendrive
