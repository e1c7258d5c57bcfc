#include "bench/support/program.hpp"

#include <fmt/format.h>

#include <cmath>

namespace underfoot::bench {

namespace {

void report(const std::string& what, double figure, const char* bound, double target, bool met) {
  if (std::isnan(figure)) return;
  fmt::print("{:<58} {:>9.2f}   (target: {} {}; {})\n", what, figure, bound, target,
             met ? "met" : "MISSED");
}

}  // namespace

void report_at_most(const std::string& what, double figure, double target) {
  report(what, figure, "at most", target, figure <= target);
}

void report_at_least(const std::string& what, double figure, double target) {
  report(what, figure, "at least", target, figure >= target);
}

int run_main(const std::function<void()>& body) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    body();
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "failed: {}\n", error.what());
    return 1;
  }
}

std::optional<std::string> text_option(int argc, char** argv, const std::string& name) {
  const std::string prefix = "--" + name + "=";
  for (int at = 1; at < argc; ++at) {
    if (std::string_view(argv[at]).starts_with(prefix)) return argv[at] + prefix.size();
  }
  return std::nullopt;
}

double number_option(int argc, char** argv, const std::string& name, double otherwise) {
  const auto text = text_option(argc, argv, name);
  return text ? std::stod(*text) : otherwise;
}

}  // namespace underfoot::bench
