#include "shm/soil_segment.hpp"

#include <filesystem>

#include "base/error.hpp"
#include "format/file_layout.hpp"

namespace underfoot {

namespace {

constexpr uint64_t kLeastSoilMemory = 1 << 20, kMostSoilMemory = uint64_t{64} << 30;
/// With this many, the filter takes a tile without ruts for one that is paged out about once in a
/// thousand, when the file holds 30 times as many tiles as the pool.
constexpr uint64_t kHomesPerSlot = 16;
constexpr uint64_t kBytesPerRutSlot =
    sizeof(RutTile) + sizeof(RutSlot) + kHomesPerSlot * sizeof(RutHome);

uint64_t soil_bytes(uint64_t slots, uint64_t records) {
  return SoilView::kLabelBytes + records * sizeof(RutRecord) + slots * kBytesPerRutSlot;
}

struct SealedLabel {
  SoilLabel label;
  uint64_t checksum;
};
static_assert(sizeof(SealedLabel) <= SoilView::kLabelBytes);

bool holds_ruts_to_take_over(const SoilSegment& segment, const SoilLabel& label) {
  if (label.is_scratch != 0 && label.has_stopped != 0) return false;
  if (label.is_scratch != 0 && label.has_stored != 0) return true;
  const SoilView soil(segment.mapping().data(), label.plan, {});
  return std::any_of(soil.slots, soil.slots + soil.plan.slots,
                     [](const RutSlot& slot) { return slot.changes.load() != slot.saved.get(); });
}

}  // namespace

SoilPlan plan_soil(uint64_t memory, double spacing, uint32_t cursors) {
  if (spacing == 0) spacing = kDefaultSoilSpacing;
  if (!(spacing >= kFinestSoilSpacing && spacing <= kWidestSoilSpacing)) {
    throw Error("the soil's spacing is out of range; give 0.002 to 0.5 metres");
  }
  if (memory == 0) return {};
  if (memory < kLeastSoilMemory || memory > kMostSoilMemory) {
    throw Error(Fault::memory, "soil cannot have " + size_text(memory) +
                                   " of memory; give it 1M to 64G, such as 64M");
  }
  const auto slots = static_cast<uint32_t>((memory - soil_bytes(0, cursors)) / kBytesPerRutSlot);
  return {soil_bytes(slots, cursors), spacing, slots, static_cast<uint32_t>(slots * kHomesPerSlot),
          cursors};
}

SoilSegment SoilSegment::create(const SegmentNames& names, const SoilPlan& plan) {
  SegmentFile::remove(names.soil);
  const SegmentFile file = SegmentFile::open(names.soil, SegmentFile::kCreate).value();
  const SegmentFile cursors = SegmentFile::open(names.cursors, SegmentFile::kReadOnly).value();
  if (!file.is_ours()) {
    throw Error(Fault::permission, names.subject() + "another user has this name; choose another");
  }
  try {
    if (const int code = file.allocate(plan.bytes); code != 0) {
      throw Error(Fault::memory, names.subject() + "cannot have " + size_text(plan.bytes) +
                                     " of shared memory for soil: " + errno_text(code) +
                                     "; lower --soil, or " + kSegmentWords.more_room);
    }
    file.admit_as(cursors);
    return SoilSegment(file.map());
  } catch (...) {
    SegmentFile::remove(names.soil);
    throw;
  }
}

std::optional<SoilSegment> SoilSegment::open(const SegmentNames& names) {
  const auto file = SegmentFile::open(names.soil, SegmentFile::kReadWrite);
  if (!file || file->size() < SoilView::kLabelBytes) return std::nullopt;
  return SoilSegment(file->map());
}

SoilSegment SoilSegment::open(const SegmentNames& names, const SoilPlan& plan) {
  const std::optional<SoilSegment> segment = open(names);
  if (!segment || segment->mapping_.size() != plan.bytes) {
    throw Error(Fault::format, names.subject() + SegmentFile::path_of(names.soil) +
                                   " is missing or damaged; restart when no client is attached");
  }
  return *segment;
}

std::optional<SoilLabel> SoilSegment::label() const {
  SealedLabel sealed;
  std::memcpy(&sealed, mapping_.data(), sizeof sealed);
  const SoilPlan& plan = sealed.label.plan;
  const bool is_sound = sealed.checksum == checksum_of(&sealed.label, sizeof sealed.label) &&
                        soil_bytes(plan.slots, plan.records) == mapping_.size() &&
                        plan.homes == plan.slots * kHomesPerSlot && sealed.label.file.back() == 0;
  return is_sound ? std::optional(sealed.label) : std::nullopt;
}

void SoilSegment::set_label(const SoilLabel& label) const {
  const SealedLabel sealed{label, checksum_of(&label, sizeof label)};
  // Writing only a change keeps a server that is killed from leaving half a label.
  const auto* bytes = reinterpret_cast<const char*>(&sealed);
  if (std::memcmp(mapping_.data(), bytes, sizeof sealed) == 0) return;
  std::memcpy(mapping_.data(), &sealed, sizeof sealed);
}

bool SoilSegment::is_lost(const SegmentNames& names) {
  const auto file = SegmentFile::open(names.soil, SegmentFile::kReadOnly);
  return file && file->is_lost();
}

void remove_soil_if_spent(const SegmentNames& names) {
  if (SoilSegment::is_lost(names)) return;  // The next server finds it so, and tells the user.
  if (const std::optional<SoilSegment> segment = SoilSegment::open(names)) {
    if (const std::optional<SoilLabel> label = segment->label()) {
      if (holds_ruts_to_take_over(*segment, *label)) return;
      if (label->is_scratch != 0) remove_rut_scratch(label->file.data());
    }
  }
  SegmentFile::remove(names.soil);
}

void remove_rut_scratch(const std::string& path) {
  const std::filesystem::path file = path;
  std::error_code ignored;
  if (file.filename().string().starts_with(kRutScratchPrefix)) remove(file, ignored);
}

}  // namespace underfoot
