// Any bytes are a vehicle that the API accepts as it stands, or are refused with Error.

#include "base/error.hpp"
#include "runtime/mobility/speed_model.hpp"
#include "runtime/mobility/vehicle.hpp"
#include "tests/fuzz/fuzzer.hpp"

using namespace underfoot;
using namespace underfoot::testing;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  uf_vehicle vehicle{};
  try {
    vehicle = parse_vehicle(text_of(data, size), "truck.toml");
  } catch (const Error& error) {
    insist(std::string_view(error.what()).starts_with("truck.toml"), "a refusal names the file");
    return 0;
  }
  const Material paved{"paved", 0.8F, 0.5F, 0.01F, 0, {}};
  SpeedModel model(complete_vehicle(vehicle), {&paved, 1}, 0);
  for (const Rating rating : model.by_slope({})) {
    insist(speed_of(rating) <= vehicle.max_speed + 1e-3, "no speed is above its top speed");
  }
  return 0;
}
