// OpenFlight, through the program in compiler/readers/openflight/.
#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

#include "base/error.hpp"
#include "base/os/child_process.hpp"
#include "base/os/process.hpp"
#include "compiler/readers/input_file.hpp"
#include "compiler/readers/mesh/model_stream.hpp"

namespace underfoot::mesh {
namespace {

/// The one that the user names, else the one beside this program, else the one on PATH.
std::string helper_program() {
  constexpr const char* kName = "underfoot-openflight";
  const char* named = std::getenv("UNDERFOOT_OPENFLIGHT");
  if (named != nullptr && *named != '\0') return named;
  std::error_code ignored;
  const auto beside = os::program_path().replace_filename(kName);
  return std::filesystem::exists(beside, ignored) ? beside.string() : kName;
}

}  // namespace

Model read_openflight(const std::filesystem::path& path) {
  const InputFile readable(path);
  const std::string file = path.string(), program = helper_program();
  ChildProcess helper({program, file.starts_with('-') ? "./" + file : file},
                      ChildProcess::Errors::kept);
  const int status = helper.wait();
  if (status == ChildProcess::kCannotRun) {
    throw Error(fmt::format(
        "{}: OpenFlight is read by {}, which cannot be run: {}; install the package "
        "underfoot-openflight, or install libopenscenegraph-dev and build Underfoot again",
        file, program, helper.last_words()));
  }
  // With this status the helper has refused the file, in a message that is complete.
  if (status == 2) throw Error(Fault::format, helper.last_words());
  if (status != 0) {
    throw Error(Fault::format,
                fmt::format("{}: {} failed on it ({}); check that program's installation and the "
                            "free memory, or export the file again",
                            file, program, helper.last_words()));
  }
  std::ifstream stream(os::path_of(helper.output()), std::ios::binary);
  std::optional<Model> model = read_model(stream);
  if (!model) {
    throw Error(Fault::version,
                fmt::format("{}: {} is of another release; install this one's", file, program));
  }
  return std::move(*model);
}

}  // namespace underfoot::mesh
