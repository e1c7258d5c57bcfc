// Road profiles with the spectra of ISO 8608. The same bits with any standard library.
#pragma once

#include <cstdint>
#include <vector>

#include "format/lattice.hpp"

namespace underfoot {

inline constexpr double kProfileStep = 0.025;

/// Heights kProfileStep apart, from 0 to past `length`, for a class from 'A' to 'H': a sum of
/// cosines from 0.011 to 2.83 cycles/m with the class's mean spectrum, whose phases the seed
/// chooses.
std::vector<double> iso8608_profile(char road_class, uint64_t seed, double length);

/// The cosine and sine of an angle that is given in whole turns.
Point on_unit_circle(double turns);

}  // namespace underfoot
