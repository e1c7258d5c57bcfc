#include "compiler/shards/shard_set.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <atomic>
#include <list>
#include <map>
#include <set>
#include <sstream>

#include "format/bytes.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;

/// Well under the usual limit of 1024 open files.
constexpr size_t kMostOpenParts = 200;

/// One of the files that the user named.
struct Part {
  std::string name;
  std::optional<RecordFile> file;
  std::optional<ShardHead> head;
  StoredPlan stored;  ///< Of shard 0.
  std::string fault;  ///< Such as "is empty".
  fs::file_time_type written;
};

template <class Decode>
auto decoded(const RecordFile& file, uint64_t key, const Decode& decode) {
  const std::vector<uint8_t> bytes = file.read(key);
  try {
    return decode(bytes);
  } catch (const Error& error) {
    throw Error(error.fault(), std::string("is damaged: ") + error.what());
  }
}

BuiltPage page_in(const RecordFile& file, uint64_t key) {
  return decoded(file, key, [&](std::span<const uint8_t> bytes) {
    return decode_built_page(PageKey::unpack(key), bytes);
  });
}

[[noreturn]] void refuse_changed_part(const RecordFile& file, const Error& error) {
  throw Error(error.fault(), fmt::format("{}: {}; merge again once no shard is being written",
                                         file.path().string(), error.what()));
}

void read_part(Part& part, bool stays_open) {
  try {
    RecordFile file(part.name, kShardMagic);
    part.head = decoded(file, record::kHead, decode_head);
    if (part.head->shard.index == 0) part.stored = decoded(file, record::kPlan, decode_plan);
    for (const RecordEntry& entry : file.table()) {
      if (entry.key >= record::kFirstPage) {
        page_in(file, entry.key);
      } else if (entry.key >= record::kFirstTile) {
        file.read(entry.key);
      }
    }
    if (!stays_open) file.close();
    part.file = std::move(file);
    std::error_code ignored;
    part.written = fs::last_write_time(part.name, ignored);
  } catch (const Error& error) {
    part.fault = error.what();
  }
}

/// The first line of `text` that `other` lacks. Empty if there is none.
std::string own_line(const std::string& text, const std::string& other) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && ('\n' + other).find('\n' + line + '\n') == std::string::npos) return line;
  }
  return "";
}

/// What sets `own` apart from `usual`. Empty if they can be merged.
std::string difference(const ShardHead& own, const ShardHead& usual) {
  const Job &a = own.job, &b = usual.job;
  if (a.version != b.version) return fmt::format("by Underfoot {}, not {}", a.version, b.version);
  if (a.settings != b.settings) {
    const std::string with = own_line(a.first_lines, b.first_lines);
    const std::string without = own_line(b.first_lines, a.first_lines);
    return "from another layout or other flags" + (!with.empty() ? ", with `" + with + "`"
                                                   : !without.empty()
                                                       ? ", without `" + without + "`"
                                                       : "");
  }
  std::vector<Job::File> odd;
  std::ranges::set_symmetric_difference(a.files, b.files, std::back_inserter(odd));
  if (!odd.empty()) {
    const std::string& name = odd.front().name;
    const auto has_it = [&](const Job& job) {
      return std::ranges::count(job.files, name, &Job::File::name) > 0;
    };
    return (!has_it(a) ? "without " : !has_it(b) ? "with " : "from another version of ") + name;
  }
  if (a.outcome != b.outcome)
    return "from the same files, but they read differently, as with another GDAL or PROJ";
  if (own.shard.count != usual.shard.count)
    return fmt::format("for {} shards, not {}", own.shard.count, usual.shard.count);
  return "";
}

/// The largest group of parts that can be merged with each other, and of two such the newer.
std::vector<Part*> largest_group(std::vector<Part>& parts) {
  std::list<std::vector<Part*>> groups;
  for (Part& part : parts) {
    if (!part.head) continue;
    const auto group = std::ranges::find_if(groups, [&](const std::vector<Part*>& members) {
      const ShardHead& first = *members.front()->head;
      return first.shard.count == part.head->shard.count && first.job == part.head->job;
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(&part);
  }
  if (groups.empty()) return {};
  return std::ranges::max(groups, {}, [](const std::vector<Part*>& members) {
    return std::pair(members.size(), std::ranges::max(members, {}, &Part::written)->written);
  });
}

/// As Slurm's --array takes them: "0,3-5".
std::string ranges_text(const std::set<uint32_t>& numbers) {
  std::string text;
  for (const uint32_t number : numbers) {
    const bool follows = number > 0 && numbers.contains(number - 1);
    if (follows && numbers.contains(number + 1)) continue;
    text += fmt::format("{}{}", text.empty() ? "" : follows ? "-" : ",", number);
  }
  return text;
}

/// Gathers all that is wrong with a set of parts.
class Complaints {
 public:
  explicit Complaints(std::vector<Part>& parts) : parts_(parts), group_(largest_group(parts)) {
    for (const Part& part : parts_) {
      if (!part.fault.empty()) faults_.push_back(part.name + " " + part.fault);
    }
    if (group_.empty()) return;
    find_stale();
    find_repeated_and_missing();
  }

  /// Empty if there are none.
  std::string text() const {
    if (faults_.empty()) return "";
    const std::string way_out =
        group_.empty() ? "name the files that `underfoot compile --shard K/N` wrote"
        : needed_.empty()
            ? "name only one file for each shard"
            : fmt::format("compile --shard K/{} again for K = {}{}", count(), ranges_text(needed_),
                          has_stale_ ? ", or for all the others if it is they that are old" : "");
    return fmt::format("{}; {}", fmt::join(faults_, "; "), way_out);
  }

 private:
  uint32_t count() const { return group_.front()->head->shard.count; }

  void find_stale() {
    std::map<std::string, std::vector<std::string>> by_cause;
    for (const Part& part : parts_) {
      if (!part.head) continue;
      const std::string cause = difference(*part.head, *group_.front()->head);
      if (!cause.empty()) by_cause[cause].push_back(part.name);
      if (part.head->shard.count == count()) named_.insert(part.head->shard.index);
    }
    has_stale_ = !by_cause.empty();
    const std::string others =
        group_.size() > 1 ? fmt::format("the {} others", group_.size()) : group_.front()->name;
    for (const auto& [cause, names] : by_cause) {
      faults_.push_back(fmt::format("{} {} stale: unlike {}, {} made {}", fmt::join(names, ", "),
                                    names.size() > 1 ? "are" : "is", others,
                                    names.size() > 1 ? "they were" : "it was", cause));
    }
  }

  void find_repeated_and_missing() {
    std::vector<std::vector<std::string>> sound(count());
    for (const Part* part : group_) {
      if (part->fault.empty()) sound[part->head->shard.index].push_back(part->name);
    }
    std::set<uint32_t> missing;
    for (uint32_t index = 0; index < count(); ++index) {
      if (sound[index].size() > 1) {
        faults_.push_back(fmt::format("shard {}/{} is repeated, in {}", index, count(),
                                      fmt::join(sound[index], " and ")));
      }
      if (sound[index].empty()) needed_.insert(index);
      if (!named_.contains(index)) missing.insert(index);
    }
    if (missing.size() == 1) {
      faults_.push_back(fmt::format("shard {}/{} is missing", *missing.begin(), count()));
    } else if (!missing.empty()) {
      faults_.push_back(fmt::format("shards {} of {} are missing", ranges_text(missing), count()));
    }
  }

  const std::vector<Part>& parts_;
  std::vector<Part*> group_;
  std::vector<std::string> faults_;
  std::set<uint32_t> named_;   ///< The shards that some file says it is.
  std::set<uint32_t> needed_;  ///< Those that have no file that can be used.
  bool has_stale_ = false;
};

}  // namespace

ShardSet::ShardSet(const std::vector<fs::path>& paths, const std::string& name,
                   Reporter& reporter) {
  std::vector<Part> parts;
  for (const fs::path& path : paths) {
    if (!has_magic(path, kPlanMagic)) parts.emplace_back().name = path;
  }
  const auto refuse = [&](const std::string& cause) {
    throw Error(name + ": cannot be merged: " + cause);
  };
  if (parts.empty()) refuse("a plan has no pages; name the shards' files");
  std::atomic<uint64_t> done = 0;
  tbb::parallel_for(size_t{0}, parts.size(), [&](size_t k) {
    read_part(parts[k], parts.size() <= kMostOpenParts);
    reporter.progress("Checking shards", ++done, parts.size());
  });
  if (const std::string complaints = Complaints(parts).text(); !complaints.empty())
    refuse(complaints);

  std::ranges::sort(parts, {}, [](const Part& part) { return part.head->shard.index; });
  job_ = parts.front().head->job;
  stored_ = std::move(parts.front().stored);
  for (Part& part : parts) {
    for (const RecordEntry& entry : part.file->table()) {
      if (entry.key >= record::kFirstPage) owners_.push_back({entry.key, part.head->shard.index});
    }
    std::ranges::move(part.head->messages, std::back_inserter(later_messages_));
    files_.push_back(std::move(*part.file));
  }
  std::ranges::sort(owners_, {}, &Owner::key);
  if (!has_planned_pages())
    refuse("its shards do not have the pages of their plan; compile all with the same program");
}

bool ShardSet::has_planned_pages() const {
  const TerrainDescription& terrain = stored_.plan.terrain;
  // So that a plan of absurd size is refused before its pages are listed.
  double whole_pages = 0;
  for (const Zone& zone : terrain.zones) {
    if (std::cmp_greater(terrain.own_cells(zone).coarsened(kPageShift).area(), owners_.size()))
      return false;
    whole_pages += std::ldexp(static_cast<double>(zone.rect.area()),
                              -2 * (zone.level - terrain.finest_level + kPageShift));
  }
  return whole_pages < static_cast<double>(owners_.size() + 1) &&
         std::ranges::equal(terrain.page_keys(), owners_, {}, &PageKey::packed, &Owner::key);
}

BuiltPage ShardSet::page(PageKey key) const {
  const RecordFile& file =
      files_[std::ranges::lower_bound(owners_, key.packed(), {}, &Owner::key)->shard];
  try {
    return page_in(file, key.packed());
  } catch (const Error& error) {
    refuse_changed_part(file, error);
  }
}

MeasuredTiles ShardSet::measured_tiles() const {
  MeasuredTiles tiles;
  for (const RecordFile& file : files_) {
    try {
      for (const RecordEntry& entry : file.table()) {
        if (entry.key >= record::kFirstTile && entry.key < record::kFirstPage)
          tiles[static_cast<uint32_t>(entry.key - record::kFirstTile)] = file.read(entry.key);
      }
    } catch (const Error& error) {
      refuse_changed_part(file, error);
    }
  }
  return tiles;
}

}  // namespace underfoot
