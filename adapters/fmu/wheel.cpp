#include "adapters/fmu/wheel.hpp"

#include <algorithm>

namespace underfoot::fmu {
namespace {

constexpr double kLeastWaitRadius = 2, kWaitSeconds = 10;

/// How many places after `first` a quantity comes.
size_t offset_from(Quantity first, Quantity quantity) {
  return static_cast<size_t>(quantity) - static_cast<size_t>(first);
}

/// Each of these three lists the outputs in the order that Quantity has.
FmiValue output_of(const uf_sample& ground, Quantity quantity) {
  if (quantity == Quantity::material) return int{ground.material};
  if (quantity == Quantity::overlay) return int{ground.overlay};
  if (quantity == Quantity::status) return static_cast<int>(ground.status);
  const std::array<double, 6> reals{ground.z,  ground.nx,       ground.ny,
                                    ground.nz, ground.friction, ground.water_depth};
  return reals.at(offset_from(Quantity::height, quantity));
}

FmiValue output_of(const uf_contact& contact, Quantity quantity) {
  if (quantity == Quantity::contact_material) return int{contact.material};
  if (quantity == Quantity::contact_status) return static_cast<int>(contact.status);
  const std::array<double, 9> reals{contact.point[0],    contact.point[1],  contact.point[2],
                                    contact.normal[0],   contact.normal[1], contact.normal[2],
                                    contact.penetration, contact.friction,  contact.water_depth};
  return reals.at(offset_from(Quantity::contact_x, quantity));
}

FmiValue output_of(const uf_soil_force& soil, Quantity quantity) {
  if (quantity == Quantity::soil_status) return static_cast<int>(soil.status);
  const std::array reals{soil.force[0],  soil.force[1],  soil.force[2], soil.moment[0],
                         soil.moment[1], soil.moment[2], soil.sinkage};
  return reals.at(offset_from(Quantity::fx, quantity));
}

}  // namespace

void FmuWheel::give(Quantity quantity, double value) {
  given_[place_of(quantity)] = value;
  forget_ground();
}

void FmuWheel::place(uf::Cursor cursor, int contact_model) {
  cursor_ = std::move(cursor);
  contact_model_ = contact_model;
}

void FmuWheel::lift() {
  cursor_.reset();
  forget_ground();
  soil_ = {};
}

void FmuWheel::forget_ground() {
  ground_.reset();
  contact_.reset();
}

const uf_sample& FmuWheel::ground(bool wait) {
  if (!ground_) {
    const auto ask = [this] {
      return cursor_->query(given(Quantity::x), given(Quantity::y), given(Quantity::z));
    };
    uf_sample answer = ask();
    if (wait && (answer.status & UF_COARSE) != 0) {
      await_pages();
      answer = ask();
    }
    ground_ = answer;
  }
  return *ground_;
}

const uf_contact& FmuWheel::contact(bool wait) {
  if (!contact_) {
    auto wheel = uf::sized<uf_wheel>();
    copy_vector(Quantity::x, wheel.hub);
    copy_vector(Quantity::axle_x, wheel.axle);
    wheel.radius = given(Quantity::radius);
    wheel.width = given(Quantity::width);
    wheel.model = contact_model_;
    uf_contact answer = cursor_->wheel_contact(wheel);
    if (wait && (answer.status & UF_COARSE) != 0) {
      await_pages();
      answer = cursor_->wheel_contact(wheel);
    }
    contact_ = answer;
  }
  return *contact_;
}

void FmuWheel::await_footprint() {
  const double reach = given(Quantity::radius) + given(Quantity::width) / 2;
  uint32_t status = 0;
  for (const double ahead : {-reach, 0.0, reach}) {
    for (const double aside : {-reach, 0.0, reach}) {
      const double x = given(Quantity::x) + ahead, y = given(Quantity::y) + aside;
      status |= cursor_->query(x, y, given(Quantity::z)).status;
    }
  }
  if ((status & UF_COARSE) != 0) await_pages();
}

void FmuWheel::press_soil(double seconds) {
  auto wheel = uf::sized<uf_soil_wheel>();
  copy_vector(Quantity::x, wheel.hub);
  copy_vector(Quantity::axle_x, wheel.axle);
  copy_vector(Quantity::vx, wheel.velocity);
  wheel.spin = given(Quantity::spin);
  wheel.radius = given(Quantity::radius);
  wheel.width = given(Quantity::width);
  soil_ = cursor_->soil_step(wheel, seconds);
}

FmiValue FmuWheel::output(const FmiVariable& variable, bool wait) {
  if (variable.is_of_soil()) return output_of(soil_, variable.quantity);
  if (variable.is_of_contact()) return output_of(contact(wait), variable.quantity);
  return output_of(ground(wait), variable.quantity);
}

void FmuWheel::copy_vector(Quantity first, double* out) const {
  std::copy_n(&given_[place_of(first)], 3, out);
}

void FmuWheel::await_pages() {
  // The disc holds the square that await_footprint() probes.
  const double radius = 1.5 * (given(Quantity::radius) + given(Quantity::width) / 2);
  cursor_->wait(given(Quantity::x), given(Quantity::y), std::max(radius, kLeastWaitRadius),
                kWaitSeconds);
}

}  // namespace underfoot::fmu
