#include "tests/support/program.hpp"

#include <gtest/gtest.h>

#include <csignal>
#include <random>
#include <sstream>

namespace underfoot::testing {
namespace {

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Words underfoot_command(const Words& arguments) {
  return joined({UNDERFOOT_PROGRAM}, arguments);
}

Finished run_underfoot(const Words& arguments, const ProcessOptions& options) {
  return run_process(underfoot_command(arguments), options);
}

std::string refusal_of(const Words& arguments, const ProcessOptions& options) {
  const std::string prefix = "underfoot: error: ";
  const Finished run = run_underfoot(arguments, options);
  SCOPED_TRACE(::testing::PrintToString(arguments) + " printed: " + run.err);
  EXPECT_EQ(run.status, 2);
  EXPECT_EQ(run.out, "");
  std::istringstream lines(run.err);
  std::string line;
  while (std::getline(lines, line) && !line.starts_with(prefix)) {
    EXPECT_TRUE(line.starts_with("underfoot: ")) << "a stray line";
  }
  EXPECT_EQ(lines.peek(), EOF) << "something follows the error";
  EXPECT_TRUE(line.starts_with(prefix));
  return line.starts_with(prefix) ? line.substr(prefix.size()) : "no error";
}

std::string unique_server_name() {
  return "test-" + std::to_string(::getpid()) + "-" + std::to_string(std::random_device()()) + "x";
}

std::vector<std::string> segments_of(const std::string& name) {
  std::vector<std::string> found;
  for (const auto& entry : std::filesystem::directory_iterator("/dev/shm")) {
    const std::string file = entry.path().filename();
    if (file.find(name + ".") != std::string::npos || file.ends_with(name)) found.push_back(file);
  }
  return found;
}

Served::Served(const std::filesystem::path& database, const Words& options, std::string name)
    : name_(std::move(name)),
      process_(underfoot_command(joined({"serve", database, "--name", name_}, options))),
      ready_line_(process_.await_line("ready")) {}

Served::~Served() {
  process_.signal(SIGCONT);
  try {
    process_.stop(SIGTERM);
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
}

std::vector<Words> csv_rows(const std::string& text) {
  std::vector<Words> rows;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    Words& row = rows.emplace_back();
    std::istringstream cells(line);
    for (std::string cell; std::getline(cells, cell, ',');) row.push_back(cell);
  }
  return rows;
}

}  // namespace underfoot::testing
