#include "compiler/shards/shards.hpp"

#include <set>

#include "base/error.hpp"
#include "compiler/shards/shard_set.hpp"
#include "compiler/shards/share.hpp"
#include "compiler/shards/shared_plan.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;

using BuiltPages = std::function<BuiltPage(PageKey)>;

/// The land cover that the pages carry, or null.
CoverSampler carried_cover(const StoredPlan& stored, BuiltPages pages) {
  if (!stored.has_cover) return nullptr;
  return [pages = std::move(pages)](PageKey key, int shift, const CellRect& groups,
                                    CoverSamples& out) {
    decode_cover(pages(key).annex, key, shift, groups, out);
  };
}

/// Spares the merge most of the work on the hazard tree that grows with the pages. `writer` has the
/// pages of `keys`, and nothing else yet.
void write_tiles(const StoredPlan& stored, std::span<const PageKey> keys, RecordWriter& writer,
                 Reporter& reporter) {
  const CompilePlan& plan = stored.plan;
  if (!plan.hazards) return;
  const BuiltPages pages = [&](PageKey key) {
    const auto place = std::ranges::lower_bound(keys, key.packed(), {}, &PageKey::packed);
    return decode_built_page(key, writer.read_back(place - keys.begin()));
  };
  const auto read_page = [&](PageKey key, Page& out) {
    const EncodedPage page = pages(key).stored;
    out.key = key;
    decode_page(page.bytes, page.sheets, page.cuts, plan.terrain, out);
  };
  for (const auto& [tile, bytes] :
       measure_tiles_within(plan.hazards->grid, plan.terrain, carried_cover(stored, pages), keys,
                            read_page, reporter))
    writer.add(record::kFirstTile + tile, bytes);
}

void write_share(SharedPlan& shared, std::span<const PageKey> keys, RecordWriter& writer,
                 Reporter& reporter) {
  const CompilePlan& plan = shared.stored().plan;
  const Scene& scene = shared.scene();
  const CoverSampler cover = cover_sampler(*scene.surfaces, plan.terrain);
  std::function<std::vector<uint8_t>(PageKey)> annex_of;
  if (cover && plan.hazards) {
    annex_of = [&, level = plan.hazards->grid.level](PageKey key) {
      return encode_cover(cover, key, cover_shift(level, key));
    };
  }
  build_pages(
      PageBuilder(scene, plan.terrain, [&] { return shared.far_heights(); }), plan.terrain, keys,
      annex_of,
      [&](const BuiltPage& page) { writer.add(page.stored.key.packed(), encode_built_page(page)); },
      reporter);
  write_tiles(shared.stored(), keys, writer, reporter);
}

/// Several shards may have met the same thing, which an ordinary compile would report once.
void replay(const ShardSet& shards, Reporter& reporter) {
  std::set<std::string> shown;
  const auto show = [&](const Message& message) {
    message.is_warning ? reporter.warn(message.text) : reporter.note(message.text);
    shown.insert(message.text);
  };
  std::ranges::for_each(shards.stored().messages, show);
  for (const Message& message : shards.later_messages()) {
    if (!shown.contains(message.text)) show(message);
  }
}

/// The merge does not know where the sources lie, so it goes by their names.
void refuse_to_lose_source(const Job& job, const fs::path& output) {
  std::error_code ignored;
  if (fs::exists(output, ignored) &&
      std::ranges::count(job.files, output.filename().string(), &Job::File::name) > 0) {
    throw Error(output.string() +
                ": has the name of a source, and would be lost; name another output");
  }
}

}  // namespace

ShardResult plan_shards(const Layout& layout, const fs::path& output, const CompileOptions& options,
                        Reporter& reporter) {
  ShardResult result;
  run_with(options, [&] {
    result.pages = SharedPlan(layout, output, reporter).stored().plan.terrain.page_keys().size();
  });
  result.bytes = fs::file_size(output);
  return result;
}

ShardResult compile_shard(const Layout& layout, Shard shard, const fs::path& plan,
                          const fs::path& output, const CompileOptions& options,
                          Reporter& reporter) {
  if (has_magic(output, kMagic)) {
    throw Error(output.string() +
                ": is a database, and a shard is only a part of one; give each shard an output of "
                "its own, and `underfoot merge` them");
  }
  if (!plan.empty() &&
      fs::weakly_canonical(fs::absolute(plan)) == fs::weakly_canonical(fs::absolute(output)))
    throw Error(output.string() + ": is also the plan; name another output");
  RecordWriter writer(output, kShardMagic);
  ShardResult result;
  run_with(options, [&] {
    SharedPlan shared(layout, plan.empty() ? usual_plan_path(layout, output.parent_path()) : plan,
                      reporter);
    const std::vector<PageKey> keys = share_of(shared.stored().plan.terrain, shard);
    if (!keys.empty()) write_share(shared, keys, writer, reporter);
    shared.refuse_changes();
    writer.add(record::kHead, encode_head({shared.job(), shard, shared.later_messages()}));
    if (shard.index == 0) writer.add(record::kPlan, encode_plan(shared.stored()));
    result = {writer.commit(), keys.size()};
  });
  return result;
}

CompileResult merge_shards(const std::vector<fs::path>& parts, const fs::path& output,
                           const CompileOptions& options, Reporter& reporter) {
  if (has_magic(output, kShardMagic))
    throw Error(output.string() + ": is a shard, and would be lost; name another output");
  CompileResult result;
  run_with(options, [&] {
    const ShardSet shards(parts, output.string(), reporter);
    refuse_to_lose_source(shards.job(), output);
    Assembler assembler(output, shards.stored().plan);
    replay(shards, reporter);
    const std::vector<PageKey> keys = shards.stored().plan.terrain.page_keys();
    for (size_t done = 0; done < keys.size(); ++done) {
      assembler.add(shards.page(keys[done]));
      reporter.progress("Merging pages", done + 1, keys.size());
    }
    const CoverSampler cover =
        carried_cover(shards.stored(), [&](PageKey key) { return shards.page(key); });
    result = assembler.finish(cover, shards.measured_tiles(), reporter);
  });
  return result;
}

}  // namespace underfoot
