// Drives Chrono's HMMWV along a straight line, and prints its state ten times a second.
#include <chrono_models/vehicle/hmmwv/HMMWV.h>
#include <chrono_vehicle/ChVehicleDataPath.h>
#include <chrono_vehicle/driver/ChPathFollowerDriver.h>

#include <cmath>
#include <cstdio>
#include <string>

#include "underfoot/chrono.hpp"

namespace {

using namespace chrono;
using namespace chrono::vehicle;

constexpr double kStep = 0.001;
/// Of the chassis's reference point, with the wheels just clear of level ground.
constexpr double kStartHeight = 0.7;

struct Trip {
  ChVector3d from, to;  ///< The start is on the highest surface at or below `from`.
  double speed = 0;
};

void set_up(hmmwv::HMMWV& car, const ChCoordsys<>& start) {
  car.SetInitPosition(start);
  car.SetEngineType(EngineModelType::SIMPLE_MAP);
  car.SetTransmissionType(TransmissionModelType::AUTOMATIC_SIMPLE_MAP);
  car.SetTireType(TireModelType::TMEASY);
  car.SetTireCollisionType(ChTire::CollisionType::ENVELOPE);
  car.Initialize();
}

/// Returns whether it arrived with no trouble.
bool drive(const uf::Terrain& terrain, const Trip& trip) {
  const uf::ChronoTerrain probe(terrain, {});
  probe.wait(trip.from, 20, 10);
  const ChVector3d start = probe.GetPoint(trip.from + ChVector3d(0, 0, 0.5));
  const ChVector3d way(trip.to.x() - start.x(), trip.to.y() - start.y(), 0);

  hmmwv::HMMWV_Full car;
  set_up(car, ChCoordsys<>(start + ChVector3d(0, 0, kStartHeight),
                           QuatFromAngleZ(std::atan2(way.y(), way.x()))));

  std::atomic<bool> troubled{false};
  uf::ChronoOptions options;
  options.on_trouble = [&](uf::Trouble trouble, const ChVector3d& at) {
    if (troubled.exchange(true)) return;
    std::fprintf(stderr, "at (%.2f, %.2f, %.2f) %s\n", at.x(), at.y(), at.z(),
                 uf::kTroubleTexts[static_cast<size_t>(trouble)]);
  };
  uf::ChronoTerrain ground(terrain, uf::wheels_of(car.GetVehicle()), options);

  // The line runs on past the goal, for the driver to look ahead.
  const std::vector<ChVector3d> line{start, start + way + 20 * way.GetNormalized()};
  ChPathFollowerDriver driver(car.GetVehicle(), chrono_types::make_shared<ChBezierCurve>(line),
                              "line", trip.speed, 1, 1);
  driver.GetSteeringController().SetLookAheadDistance(5);
  driver.GetSteeringController().SetGains(0.8, 0, 0);
  driver.GetSpeedController().SetGains(0.6, 0.1, 0);
  driver.Initialize();

  std::puts("time,x,y,z,speed,ground,layer");
  const double patience = 20 + 2 * way.Length() / trip.speed;
  for (long step = 0; !troubled; ++step) {
    const double time = car.GetSystem()->GetChTime();
    const ChVector3d at = car.GetVehicle().GetPos();
    if (step % 100 == 0) {
      const uf_sample under = ground.sample(at);
      std::printf("%.1f,%.3f,%.3f,%.3f,%.2f,%.3f,%d\n", time, at.x(), at.y(), at.z(),
                  car.GetVehicle().GetSpeed(), under.z, under.layer);
    }
    if (Vdot(at - start, way) >= way.Length2()) return true;
    if (time > patience) throw std::runtime_error("the vehicle is stuck");

    driver.Synchronize(time);
    ground.Synchronize(time);
    car.Synchronize(time, driver.GetInputs(), ground);
    driver.Advance(kStep);
    ground.Advance(kStep);
    car.Advance(kStep);
  }
  return false;
}

}  // namespace

int main(int count, char** words) {
  Trip trip;
  if (count != 5 ||
      std::sscanf(words[2], "%lf,%lf,%lf", &trip.from.x(), &trip.from.y(), &trip.from.z()) != 3 ||
      std::sscanf(words[3], "%lf,%lf", &trip.to.x(), &trip.to.y()) != 2 ||
      std::sscanf(words[4], "%lf", &trip.speed) != 1 || !(trip.speed > 0) ||
      !(std::hypot(trip.to.x() - trip.from.x(), trip.to.y() - trip.from.y()) > 0)) {
    std::fputs(
        "usage: chrono_hmmwv FILE.ufdb X,Y,Z X,Y M_PER_S\n"
        "Drives from one point to another. Both are measured from the layout's origin.\n",
        stderr);
    return 2;
  }
  try {
    SetVehicleDataPath(UNDERFOOT_CHRONO_VEHICLE_DATA);
    return drive(uf::Terrain::open(words[1]), trip) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "chrono_hmmwv: %s\n", error.what());
    return 2;
  }
}
