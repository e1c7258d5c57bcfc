// Real sites from end to end: compiled with their land cover and served by the program, then read
// by this process through libunderfoot.so. GDAL, reading the sources, is the oracle.

#include <gdal.h>
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <random>
#include <set>

#include "format/lattice.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing::real_sites_test {
namespace {

/// A north-up raster, in memory. A void is NaN.
class Raster {
 public:
  explicit Raster(const std::filesystem::path& path) {
    GDALAllRegister();
    GDALDatasetH dataset = GDALOpen(path.c_str(), GA_ReadOnly);
    if (dataset == nullptr) throw std::runtime_error("cannot open " + path.string());
    columns_ = GDALGetRasterXSize(dataset);
    rows_ = GDALGetRasterYSize(dataset);
    GDALGetGeoTransform(dataset, transform_.data());
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    values_.resize(static_cast<size_t>(columns_) * rows_);
    std::vector<uint8_t> valid(values_.size());
    EXPECT_EQ(GDALRasterIO(band, GF_Read, 0, 0, columns_, rows_, values_.data(), columns_, rows_,
                           GDT_Float64, 0, 0),
              CE_None);
    EXPECT_EQ(GDALRasterIO(GDALGetMaskBand(band), GF_Read, 0, 0, columns_, rows_, valid.data(),
                           columns_, rows_, GDT_Byte, 0, 0),
              CE_None);
    for (size_t i = 0; i < valid.size(); ++i) values_[i] = valid[i] != 0 ? values_[i] : NAN;
    GDALClose(dataset);
  }

  int columns() const { return columns_; }
  int rows() const { return rows_; }
  double spacing() const { return transform_[1]; }
  double at(int column, int row) const { return values_.at(row * columns_ + column); }
  /// Whole numbers are pixel centres.
  Point place(double column, double row) const {
    return {transform_[0] + (column + 0.5) * transform_[1],
            transform_[3] + (row + 0.5) * transform_[5]};
  }
  double under(double x, double y) const {
    return at(static_cast<int>((x - transform_[0]) / transform_[1]),
              static_cast<int>((y - transform_[3]) / transform_[5]));
  }

 private:
  int columns_, rows_;
  std::array<double, 6> transform_{};
  std::vector<double> values_;
};

struct Site {
  const char *name, *dem, *cover, *legend, *crs;
  /// From the legend's own documentation; "" for a class that this test does not judge.
  std::string (*material_of)(int code);
};

std::string landfire_material(int code) {
  if (code >= 101 && code <= 109) return "forest";
  if (code >= 111 && code <= 119) return "shrub";
  if (code >= 121 && code <= 129) return "grass";
  return code == 11 ? "water" : code == 25 ? "asphalt" : code == 31 ? "rock" : "";
}

std::string nlcd_material(int code) {
  return std::map<int, std::string>{{31, "rock"}, {43, "forest"}, {71, "grass"}}.at(code);
}

struct Probe {
  Point at;
  double z, dzdx, dzdy;
  /// Of the land cover at the cell's centre, which can lie on the border of up to four pixels.
  std::set<std::string> materials;
};

std::vector<Probe> probes_of(const Site& site, const Raster& dem, const Raster& cover) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> fraction(0.001, 0.999);
  std::vector<Probe> probes;
  for (int row = 0; row + 1 < dem.rows(); ++row) {
    for (int column = row % 3; column + 1 < dem.columns(); column += 3) {
      const double u = fraction(random), v = fraction(random);
      const double nw = dem.at(column, row), ne = dem.at(column + 1, row);
      const double sw = dem.at(column, row + 1), se = dem.at(column + 1, row + 1);
      Probe probe{dem.place(column + u, row + v),
                  std::lerp(std::lerp(nw, ne, u), std::lerp(sw, se, u), v),
                  std::lerp(ne - nw, se - sw, v) / dem.spacing(),
                  std::lerp(nw - sw, ne - se, u) / dem.spacing(),
                  {}};
      if (std::isnan(nw + ne + sw + se)) continue;
      const Point centre = dem.place(column + 0.5, row + 0.5);
      for (const double dx : {-1e-4, 1e-4}) {
        for (const double dy : {-1e-4, 1e-4}) {
          const double code = cover.under(centre.x + dx, centre.y + dy);
          probe.materials.insert(std::isnan(code) ? "" : site.material_of(static_cast<int>(code)));
        }
      }
      probes.push_back(probe);
    }
  }
  return probes;
}

std::vector<uf_sample> one_by_one(uf::Cursor& cursor, const std::vector<Probe>& probes) {
  std::vector<uf_sample> samples;
  samples.reserve(probes.size());
  for (const Probe& probe : probes) samples.push_back(cursor.query(probe.at.x, probe.at.y));
  return samples;
}

std::vector<uf_sample> as_a_batch(uf::Cursor& cursor, const std::vector<Probe>& probes) {
  const size_t n = probes.size();
  std::vector<double> x(n), y(n), z(n);
  std::vector<float> nx(n), ny(n), nz(n), friction(n);
  std::vector<uint16_t> material(n);
  std::vector<uint32_t> status(n);
  for (size_t i = 0; i < n; ++i) x[i] = probes[i].at.x, y[i] = probes[i].at.y;
  auto out = uf::sized<uf_samples>();
  out.z = z.data(), out.nx = nx.data(), out.ny = ny.data(), out.nz = nz.data();
  out.friction = friction.data(), out.material = material.data(), out.status = status.data();
  cursor.query_batch(n, x.data(), y.data(), nullptr, out);

  std::vector<uf_sample> samples(n);
  for (size_t i = 0; i < n; ++i) {
    samples[i] = {z[i],        nx[i], ny[i], nz[i],     0, friction[i], 0,
                  material[i], 0,     0,     status[i], 0, {}};
  }
  return samples;
}

bool same_bits(const std::vector<uf_sample>& a, const std::vector<uf_sample>& b) {
  const auto same = [](const uf_sample& one, const uf_sample& other) {
    return std::memcmp(&one, &other, offsetof(uf_sample, reserved)) == 0;
  };
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), same);
}

void expect_the_sources(const uf::Terrain& terrain, const std::vector<Probe>& probes,
                        const std::vector<uf_sample>& samples, double spacing) {
  std::multiset<std::string> judged;
  for (size_t i = 0; i < probes.size(); ++i) {
    const Probe& probe = probes[i];
    const uf_sample& sample = samples[i];
    ASSERT_EQ(sample.status, 0) << "probe " << i;
    ASSERT_NEAR(sample.z, probe.z, 0.001) << "probe " << i;
    // Each post is rounded by up to half a millimetre.
    const double length = std::sqrt(probe.dzdx * probe.dzdx + probe.dzdy * probe.dzdy + 1);
    ASSERT_LT(std::hypot(sample.nx + probe.dzdx / length, sample.ny + probe.dzdy / length,
                         sample.nz - 1 / length),
              0.0015 / spacing)
        << "probe " << i;
    if (probe.materials.contains("")) continue;
    const std::string name = terrain.material(sample.material).name;
    ASSERT_THAT(probe.materials, ::testing::Contains(name)) << "probe " << i;
    if (probe.materials.size() == 1) judged.insert(name);
  }
  EXPECT_GT(judged.size(), probes.size() * 3 / 4);
  EXPECT_GE(std::set<std::string>(judged.begin(), judged.end()).size(), 3);
}

void check_site(const Site& site) {
  const std::filesystem::path sources = real_data() / "site" / site.name;
  const ScratchDir folder;
  const std::string file = folder / "site.ufdb";
  const Finished compiled = run_underfoot({"compile", sources / site.dem, "-o", file, "--landcover",
                                           sources / site.cover, "--legend", site.legend});
  ASSERT_EQ(compiled.status, 0) << compiled.err;

  const Raster dem(sources / site.dem);
  const std::vector<Probe> probes = probes_of(site, dem, Raster(sources / site.cover));
  ASSERT_GT(probes.size(), 60000);

  const Served server(file);
  const uf::Terrain attached = uf::Terrain::attach(server.name());
  EXPECT_STREQ(attached.info().crs, site.crs);
  uf::Cursor cursor = attached.cursor();
  cursor.wait(probes[0].at.x, probes[0].at.y, 20000, 120);
  const std::vector<uf_sample> samples = one_by_one(cursor, probes);
  expect_the_sources(attached, probes, samples, dem.spacing());
  EXPECT_TRUE(same_bits(samples, as_a_batch(cursor, probes)));

  for (const int mode : {UF_MODE_BLOCKING, UF_MODE_REALTIME}) {
    auto options = uf::sized<uf_options>();
    options.mode = mode;
    uf::Cursor embedded = uf::Terrain::open(file, options).cursor();
    if (mode == UF_MODE_REALTIME) embedded.wait(probes[0].at.x, probes[0].at.y, 20000, 120);
    EXPECT_TRUE(same_bits(samples, as_a_batch(embedded, probes))) << "mode " << mode;
    EXPECT_TRUE(same_bits(samples, one_by_one(embedded, probes))) << "mode " << mode;
  }
}

TEST(RealSites, sagehen_is_served_as_its_sources_have_it) {
  SKIP_WITHOUT_REAL_DATA();
  check_site(
      {"sagehen", "dem.img", "us_140evc_utm.img", "landfire-evc", "EPSG:26911", landfire_material});
}

TEST(RealSites, fort_bragg_is_served_as_its_sources_have_it) {
  SKIP_WITHOUT_REAL_DATA();
  check_site(
      {"fort_bragg", "elevation_2016.tif", "landcover.tif", "nlcd", "EPSG:3358", nlcd_material});
}

}  // namespace
}  // namespace underfoot::testing::real_sites_test
