// Just enough of a base class, with the signatures of Chrono 10's, to test the adapter without it.
#pragma once

#include <array>
#include <memory>

namespace chrono {

class ChVector3d {
 public:
  ChVector3d(double x = 0, double y = 0, double z = 0) : parts_{x, y, z} {}
  double x() const { return parts_[0]; }
  double y() const { return parts_[1]; }
  double z() const { return parts_[2]; }

 private:
  std::array<double, 3> parts_;
};

namespace vehicle {

class ChTerrain {
 public:
  struct FrictionFunctor {
    virtual ~FrictionFunctor() = default;
    virtual float operator()(const ChVector3d&) = 0;
  };

  virtual ~ChTerrain() = default;
  virtual void Synchronize(double) = 0;
  virtual double GetHeight(const ChVector3d&) const = 0;
  virtual ChVector3d GetPoint(const ChVector3d&) const = 0;
  virtual ChVector3d GetNormal(const ChVector3d&) const = 0;
  virtual float GetCoefficientFriction(const ChVector3d&) const = 0;
  virtual void GetProperties(const ChVector3d&, ChVector3d&, double&, ChVector3d&,
                             float&) const = 0;

  std::shared_ptr<FrictionFunctor> m_friction_fun;
};

}  // namespace vehicle
}  // namespace chrono
