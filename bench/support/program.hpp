// What a benchmark's program needs: its options, its figures beside their targets, and its exit.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace underfoot::bench {

/// Print a figure beside its target.
void report_at_most(const std::string& what, double figure, double target);
void report_at_least(const std::string& what, double figure, double target);

/// Runs a benchmark's body. A failure becomes a message and exit status 1.
int run_main(const std::function<void()>& body);

/// What follows `--name=` among the arguments.
std::optional<std::string> text_option(int argc, char** argv, const std::string& name);
double number_option(int argc, char** argv, const std::string& name, double otherwise);

}  // namespace underfoot::bench
