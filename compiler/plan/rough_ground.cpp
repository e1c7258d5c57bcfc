#include "compiler/plan/rough_ground.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace underfoot {
namespace {

void absorb(RoughPlace& into, const RoughPlace& other) {
  const auto rank = [](const RoughPlace& place) {
    return std::tuple(place.error, -place.at.y, -place.at.x);
  };
  if (rank(other) > rank(into)) into.at = other.at, into.error = other.error;
  into.bounds = into.bounds.joined(other.bounds);
  into.area += other.area;
}

}  // namespace

void RoughMap::add(Point at, double error, double area) {
  add({static_cast<int64_t>(std::floor(at.x / gap_)),
       static_cast<int64_t>(std::floor(at.y / gap_))},
      {at, error, {at.x, at.y, at.x, at.y}, area});
}

void RoughMap::add(const Square& square, const RoughPlace& place) {
  const auto [known, added] = squares_.try_emplace(square, place);
  if (!added) absorb(known->second, place);
}

void RoughMap::merge(const RoughMap& other) {
  for (const auto& [square, place] : other.squares_) add(square, place);
}

std::vector<RoughPlace> RoughMap::places() const {
  std::vector<RoughPlace> found;
  auto left = squares_;
  while (!left.empty()) {
    std::vector<Square> front{left.begin()->first};
    found.push_back(left.extract(left.begin()).mapped());
    while (!front.empty()) {
      const auto [x, y] = front.back();
      front.pop_back();
      for (int around = 0; around < 9; ++around) {
        const auto next = left.extract({x + around % 3 - 1, y + around / 3 - 1});
        if (!next) continue;
        absorb(found.back(), next.mapped());
        front.push_back(next.key());
      }
    }
  }
  std::ranges::stable_sort(found, std::greater{}, &RoughPlace::area);
  return found;
}

Json rough_places_json(std::span<const RoughPlace> places) {
  Json list = Json::array();
  for (const auto& [at, error, bounds, area] : places) {
    list.push(Json::object({{"kind", "rough"},
                            {"x", at.x},
                            {"y", at.y},
                            {"height", error},
                            {"bounds", bounds},
                            {"area", area}}));
  }
  return list;
}

}  // namespace underfoot
