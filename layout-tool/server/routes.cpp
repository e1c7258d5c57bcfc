#include "layout-tool/server/routes.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace underfoot::tool {
namespace {

using Value = nlohmann::ordered_json;

constexpr size_t kMostNesting = 16;

/// Builds Settings as the parser reads, so that the limits hold before memory is spent.
class SettingBuilder : public Value::json_sax_t {
 public:
  explicit SettingBuilder(Setting& root) : root_(root) {}

  bool null() override {
    if (open_.empty() || open_.back()->kind == Setting::Kind::list) add(Setting::Kind::other);
    return true;
  }
  bool boolean(bool value) override { return number(value ? 1 : 0); }
  bool number_integer(int64_t value) override { return number(static_cast<double>(value)); }
  bool number_unsigned(uint64_t value) override { return number(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) override { return number(value); }
  bool string(std::string& text) override {
    add(Setting::Kind::text).content = std::move(text);
    return true;
  }
  bool binary(Value::binary_t& /*bytes*/) override { return false; }
  bool key(std::string& text) override {
    key_ = std::move(text);
    return true;
  }
  bool start_object(size_t /*size*/) override {
    return open(open_.empty() ? root_ : add(Setting::Kind::table));
  }
  bool start_array(size_t /*size*/) override { return open(add(Setting::Kind::list)); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool parse_error(size_t place, const std::string& /*token*/,
                   const nlohmann::detail::exception& /*error*/) override {
    throw Error("the request is not valid JSON at byte " + std::to_string(place));
  }

 private:
  Setting& add(Setting::Kind kind) {
    if (open_.empty()) throw Error("the request is not a JSON object");
    if (++values_ > kMaxValues) throw Error(Fault::limit, "the request has too many values");
    Setting& parent = *open_.back();
    const std::string key = parent.kind == Setting::Kind::list ? parent.item_key() : key_;
    return parent.children.emplace_back(Setting{root_.where, key, kind, 0, "", {}});
  }
  bool number(double value) {
    add(Setting::Kind::number).value = value;
    return true;
  }
  bool open(Setting& setting) {
    if (open_.size() == kMostNesting) throw Error(Fault::limit, "the request is nested too deeply");
    open_.push_back(&setting);
    return true;
  }
  bool close() {
    open_.pop_back();
    return true;
  }

  Setting& root_;
  std::vector<Setting*> open_;
  std::string key_;
  size_t values_ = 0;
};

}  // namespace

Request Request::from_json(std::string_view json) {
  Request request;
  SettingBuilder builder(request.arguments);
  if (!json.empty()) Value::sax_parse(json, &builder);
  return request;
}

}  // namespace underfoot::tool
