#include "base/json/json.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <nlohmann/json.hpp>

namespace underfoot {
namespace {

using Value = nlohmann::ordered_json;

double with_same_digits(float value) {
  const std::string digits = fmt::format("{}", value);
  double widened = value;
  std::from_chars(digits.data(), digits.data() + digits.size(), widened);
  return widened;
}

}  // namespace

Json::Json(std::nullptr_t) : value_(std::make_unique<Value>()) {}
Json::Json(bool value) : value_(std::make_unique<Value>(value)) {}
Json::Json(double value) : value_(std::make_unique<Value>(value)) {}
Json::Json(float value) : Json(with_same_digits(value)) {}
Json::Json(int64_t value) : value_(std::make_unique<Value>(value)) {}
Json::Json(uint64_t value) : value_(std::make_unique<Value>(value)) {}
Json::Json(const std::string& text) : value_(std::make_unique<Value>(text)) {}
Json::Json(Point point) : Json(array_of(std::array{point.x, point.y})) {}
Json::Json(const Box& box) : Json(array_of(std::array{box.xmin, box.ymin, box.xmax, box.ymax})) {}
Json::Json(const Json& other) : value_(std::make_unique<Value>(*other.value_)) {}
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
  value_ = std::move(other.value_);
  return *this;
}

Json Json::object(std::initializer_list<std::pair<const char*, Json>> members) {
  Json json;
  *json.value_ = Value::object();
  for (const auto& [key, value] : members) json.set(key, value);
  return json;
}

Json Json::array() {
  Json json;
  *json.value_ = Value::array();
  return json;
}

void Json::set(const std::string& key, Json value) {
  (*value_)[key] = std::move(*value.value_);
}

void Json::push(Json value) {
  value_->push_back(std::move(*value.value_));
}

std::string Json::text() const {
  return value_->dump(-1, ' ', false, Value::error_handler_t::replace);
}

}  // namespace underfoot
