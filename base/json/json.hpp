// JSON to write, without nlohmann's header in every file that does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <utility>

#include "base/geometry.hpp"

namespace underfoot {

/// A JSON value. An object keeps its keys in order. A number that is not finite becomes null, and
/// text that is not UTF-8 gets replacement characters.
class Json {
 public:
  Json(std::nullptr_t = nullptr);
  Json(bool value);
  Json(double value);
  /// Printed with a float's digits: 0.8, not 0.800000011920929.
  Json(float value);
  Json(int64_t value);
  Json(uint64_t value);
  Json(int value) : Json(int64_t{value}) {}
  Json(uint32_t value) : Json(uint64_t{value}) {}
  Json(const std::string& text);
  Json(const char* text) : Json(std::string(text)) {}
  /// [x, y]
  Json(Point point);
  /// [xmin, ymin, xmax, ymax]
  Json(const Box& box);
  template <class Value>
  Json(const std::optional<Value>& value) : Json(value ? Json(*value) : Json()) {}
  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  static Json object(std::initializer_list<std::pair<const char*, Json>> members = {});
  static Json array();
  template <class Range>
  static Json array_of(const Range& values) {
    Json list = array();
    for (const auto& value : values) list.push(value);
    return list;
  }

  /// For an object.
  void set(const std::string& key, Json value);
  /// For an array.
  void push(Json value);

  /// On one line.
  std::string text() const;

 private:
  std::unique_ptr<nlohmann::ordered_json> value_;
};

}  // namespace underfoot
