// Stands in for an RTI, with a folder as its settings. Each interaction is a line of the file
// "FEDERATION.bus" there: the sender, the class, and NAME=HEX for each parameter. A claim is a lock
// on a file, which the system drops with its holder.

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "adapters/hla/connector/connector.hpp"
#include "base/os/file.hpp"

namespace underfoot::hla::file_connector {

class FileConnector final : public Connector {
 public:
  explicit FileConnector(const ConnectorSettings& settings)
      : bus_(std::string(settings.rti) + "/" + settings.federation + ".bus"),
        name_(settings.federate) {
    if (!std::filesystem::exists(bus_)) throw std::runtime_error("no RTI is there");
    in_.open(bus_, std::ios::ate);
    out_.rdbuf()->pubsetbuf(nullptr, 0);  // A line is then one write, which no other splits.
    out_.open(bus_, std::ios::app);
  }

  const char* federate_name() const override { return name_.c_str(); }

  void declare(const char* interaction, const char* const* parameters, size_t count) override {
    declared_[interaction].assign(parameters, parameters + count);
  }

  void send(const char* interaction, const RawParameter* parameters, size_t count) override {
    std::string line = name_ + " " + interaction;
    for (const RawParameter* given = parameters; given < parameters + count; ++given) {
      if (!is_declared(interaction, given->name)) throw std::logic_error("undeclared parameter");
      line.append(" ").append(given->name).append("=");
      for (const unsigned char byte : std::string_view(given->bytes, given->size)) {
        line += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
      }
    }
    out_ << line + "\n";
  }

  void claim(const char* name) override {
    lock_ = os::open(bus_ + "." + name, os::Access::update);
    answer_ = os::try_lock(lock_) ? Answer::granted : Answer::refused;
  }

  void poll(double seconds, ConnectorListener& listener) override {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
    if (!std::filesystem::exists(bus_)) throw std::runtime_error("the RTI has gone");
    for (std::string part; std::getline(in_, part);) {
      line_ += part;
      if (!in_.eof()) deliver(std::exchange(line_, ""), listener);
    }
    in_.clear();
    if (answer_ != Answer::none) listener.answer_claim(answer_ == Answer::granted);
    answer_ = Answer::none;
  }

 private:
  enum class Answer { none, granted, refused };

  bool is_declared(const std::string& interaction, const std::string& parameter) {
    return std::ranges::count(declared_[interaction], parameter) > 0;
  }

  void deliver(const std::string& line, ConnectorListener& listener) {
    std::istringstream words(line);
    std::string sender, interaction;
    words >> sender >> interaction;
    if (sender == name_ || !declared_.contains(interaction)) return;
    std::map<std::string, std::string> values;
    for (std::string word; words >> word;) {
      std::string& bytes = values[word.substr(0, word.find('='))];
      for (size_t at = word.find('=') + 1; at < word.size(); at += 2) {
        bytes += static_cast<char>(std::stoi(word.substr(at, 2), nullptr, 16));
      }
    }
    std::vector<RawParameter> raw;
    for (const auto& [name, bytes] : values) {
      if (is_declared(interaction, name)) raw.push_back({name.c_str(), bytes.data(), bytes.size()});
    }
    listener.receive(interaction.c_str(), raw.data(), raw.size());
  }

  std::string bus_, name_, line_;
  std::ifstream in_;
  std::ofstream out_;
  std::map<std::string, std::vector<std::string>> declared_;
  Descriptor lock_;
  Answer answer_ = Answer::none;
};

}  // namespace underfoot::hla::file_connector

underfoot::hla::Connector* underfoot_hla_join_1(const underfoot::hla::ConnectorSettings* settings) {
  return new underfoot::hla::file_connector::FileConnector(*settings);
}
