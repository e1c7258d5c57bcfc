// OpenFlight, through the program in compiler/sources/openflight/.
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "base/error.hpp"
#include "base/text/text_file.hpp"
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
  const auto beside =
      std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename(kName);
  return std::filesystem::exists(beside, ignored) ? beside.string() : kName;
}

/// Returns 0, or the error that kept it from starting.
int run_helper(std::string program, std::string argument, int out, int errors, int& status) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  const std::array<char*, 3> words{program.data(), argument.data(), nullptr};
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  while (error == 0 && ::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return error;
}

std::string path_of(const Descriptor& file) {
  return fmt::format("/proc/self/fd/{}", file.get());
}

}  // namespace

Model read_openflight(const std::filesystem::path& path) {
  const InputFile readable(path);
  const std::string file = path.string(), program = helper_program();
  const Descriptor out(::memfd_create("model", MFD_CLOEXEC));
  const Descriptor errors(::memfd_create("errors", MFD_CLOEXEC));
  if (!out || !errors) throw Error(Fault::io, file + ": cannot read it: " + errno_text(errno));

  int status = 0;
  const std::string argument = file.starts_with('-') ? "./" + file : file;
  if (const int error = run_helper(program, argument, out.get(), errors.get(), status)) {
    throw Error(fmt::format(
        "{}: OpenFlight is read by {}, which cannot be run: {}; install the package "
        "underfoot-openflight, or install libopenscenegraph-dev and build Underfoot again",
        file, program, errno_text(error)));
  }
  if (status != 0) {
    const std::string said(trimmed(InputFile(path_of(errors)).read_from(0, 4096)));
    const std::string_view last_line = std::string_view(said).substr(said.rfind('\n') + 1);
    if (WIFEXITED(status) && WEXITSTATUS(status) == 2) {
      throw Error(Fault::format, std::string(last_line));
    }
    throw Error(Fault::format,
                fmt::format("{}: {} failed on it ({}); check that program's installation and the "
                            "free memory, or export the file again",
                            file, program,
                            WIFSIGNALED(status) ? fmt::format("signal {}", WTERMSIG(status))
                                                : std::string(last_line)));
  }
  std::ifstream stream(path_of(out), std::ios::binary);
  std::optional<Model> model = read_model(stream);
  if (!model) {
    throw Error(Fault::version,
                fmt::format("{}: {} is of another release; install this one's", file, program));
  }
  return std::move(*model);
}

}  // namespace underfoot::mesh
