// Gives a fuzz target every file in the folders named, as libFuzzer does with -runs=0.

#include <filesystem>
#include <fstream>
#include <vector>

#include "tests/fuzz/fuzzer.hpp"

int main(int argc, char** argv) {
  int replayed = 0;
  for (int argument = 1; argument < argc; ++argument) {
    if (argv[argument][0] == '-') continue;
    for (const auto& entry : std::filesystem::directory_iterator(argv[argument])) {
      std::fprintf(stderr, "%s\n", entry.path().c_str());
      std::ifstream file(entry.path(), std::ios::binary);
      const std::vector<uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
      LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
      ++replayed;
    }
  }
  return replayed > 0 ? 0 : 1;
}
