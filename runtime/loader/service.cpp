#include "runtime/loader/service.hpp"

#include "base/error.hpp"
#include "shm/soil_segment.hpp"

namespace underfoot {

namespace {

std::unique_ptr<PageProvider> make_provider(const Database& database,
                                            const ServiceOptions& options) {
  auto provider = provider_for(database);
  return options.wrap_provider ? options.wrap_provider(std::move(provider)) : std::move(provider);
}

}  // namespace

SegmentPlan plan_of(const Database& database, const ServiceOptions& options) {
  check_horizon(options.horizon);
  SegmentPlan plan = plan_segments(database, options.memory, options.max_cursors);
  plan.soil = plan_soil(options.soil_memory, options.soil_spacing, options.max_cursors);
  return plan;
}

Service::Service(const ServiceOptions& options, std::shared_ptr<const Database> opened)
    : database_(opened ? std::move(opened) : std::make_shared<Database>(options.database)),
      provider_(make_provider(*database_, options)),
      plan_(plan_of(*database_, options)),
      segments_(options.name, *database_, plan_, options.group, options.require_locked_memory),
      memory_locked_(segments_.lock_memory(options.require_locked_memory)),
      loader_({segments_.view(), segments_.records(),
               [this](uint32_t record) { return segments_.is_held(record); }, options.horizon,
               options.warn, monotonic_seconds, options.after_store},
              *provider_) {
  const SegmentPlan& kept = header().plan;
  if (options.warn && (kept.slots != plan_.slots || kept.max_cursors != plan_.max_cursors)) {
    options.warn("clients are attached, so the earlier server's " + size_text(memory()) + " and " +
                 std::to_string(kept.max_cursors) +
                 " cursors stay; to change them, restart when no client is attached");
  }
  if (options.warn && segments_.start() == ServedSegments::Start::displaced_clients) {
    options.warn(
        "clients are attached to another terrain of this name; they keep it, with no loader, until "
        "they attach again");
  }
  if (options.warn && kept.mebibytes_for_floods != 0) options.warn(no_room_for_floods(kept));
  segments_.view().header->loader.memory_locked.set(memory_locked_ ? 1 : 0);
  loader_.preload(options.should_stop);
  if (options.before_clients) options.before_clients(*this);
  // A start that was cut short may lack its events, so no client may find it.
  if (!options.should_stop || !options.should_stop()) mark_complete(segments_.view());
}

}  // namespace underfoot
