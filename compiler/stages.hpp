// The stages of a compile: plan, build pages, and assemble them. compile() runs all three in one
// process, and shards/ spreads them over many.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/compile.hpp"
#include "compiler/derive/hazard_builder.hpp"
#include "compiler/pages/page_builder.hpp"

namespace underfoot {

/// All that is decided before the first page. With the pages, it is enough to write the database.
struct CompilePlan {
  TerrainDescription terrain;
  std::string name;                 ///< Of the layout's file, for messages.
  std::optional<double> tolerance;  ///< The layout's.
  std::string recorded_layout;
  std::vector<FittedSource> fitted;
  std::optional<HazardPlan> hazards;
};

/// Throws Error, as every call below does.
CompilePlan plan_compile(const Scene& scene, Reporter& reporter);

struct BuiltPage {
  EncodedPage stored;
  Misfit misfit;
  bool may_be_layered = false;  ///< It may have a deck or a tunnel.
  std::vector<uint8_t> annex;   ///< Whatever else the caller of build_pages() made for it.
};

/// Builds the pages of `keys` on every thread, and gives them to `take` one by one, in order.
/// `annex_of` may be null, and is called on the thread that built the page.
void build_pages(const PageBuilder& builder, const TerrainDescription& terrain,
                 std::span<const PageKey> keys,
                 const std::function<std::vector<uint8_t>(PageKey)>& annex_of,
                 const std::function<void(const BuiltPage&)>& take, Reporter& reporter);

/// Writes a database from its pages. Until finish() returns, an existing `output` is as it was.
class Assembler {
 public:
  /// `plan` must outlive it.
  Assembler(const std::filesystem::path& output, const CompilePlan& plan)
      : plan_(plan), writer_(output, plan.terrain) {}

  /// In the order of the plan's page_keys().
  void add(const BuiltPage& page);
  /// Reports where the pages fall short, and derives the hazard tree from them.
  CompileResult finish(const CoverSampler& cover, MeasuredTiles measured, Reporter& reporter);

 private:
  const CompilePlan& plan_;
  DatabaseWriter writer_;
  std::vector<PageKey> layered_;
  Misfit misfit_;
};

}  // namespace underfoot
