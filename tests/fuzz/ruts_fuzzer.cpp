// Any bytes are a file of ruts, or are refused with Error. No fuzzer guesses a checksum, so the
// bytes are also read as the inside of a record.

#include "base/error.hpp"
#include "runtime/soil/rut_file.hpp"
#include "tests/fuzz/fuzzer.hpp"

using namespace underfoot;
using namespace underfoot::testing;

namespace {

void read_as_tile(const RutRecordView& record) {
  const RutDepths depths = record.depths();
  insist(*std::max_element(depths.begin(), depths.end()) <= kMostRutUnits, "depths are in range");
  std::vector<uint8_t> again;
  append_rut_record(RutKey::of(99, 99), depths, again);
  std::span<const uint8_t> rest = again;
  insist(take_rut_record(rest).depths() == depths && rest.empty(), "a tile is read as written");
}

void read_as_file(std::string_view bytes) {
  // The file is taken to be of the ground that it names.
  constexpr size_t kHashOffset = 16, kHashBytes = 32;
  const RutGround ground{std::string(bytes.substr(std::min(kHashOffset, bytes.size()), kHashBytes)),
                         0.02};
  try {
    const uint64_t end = read_rut_file(
        os::open(MemoryFile(bytes).path(), os::Access::read), "a.ruts", ground, bytes.size(),
        [](const RutRecordView& record, uint64_t) { read_as_tile(record); });
    insist(end <= bytes.size(), "it ends in the file");
  } catch (const Error& error) {
    insist(std::string_view(error.what()).starts_with("a.ruts"), "a refusal names the file");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  read_as_file(text_of(data, size));
  if (size < kRutHeaderBytes + kRutRecordHeadBytes) return 0;
  try {
    read_as_tile({{}, std::span(data, size).subspan(kRutHeaderBytes)});
  } catch (const Error&) {
  }
  return 0;
}
