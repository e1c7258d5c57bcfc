// What provides the pages and events of an open terrain: a server, or a loader in this process.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "shm/cursor_record.hpp"
#include "shm/segment_layout.hpp"
#include "underfoot/underfoot.h"

namespace underfoot {

class DemandLoader;
class EmbeddedEvents;
enum class RequestKind : uint16_t;

class Host {
 public:
  virtual ~Host() = default;

  virtual const TerrainView& view() const = 0;
  virtual std::span<CursorRecord> records() const = 0;
  virtual SoilView soil() const = 0;
  /// Starts a message, with the file or the server.
  virtual std::string subject() const = 0;
  /// A UF_MODE_* value.
  virtual int mode() const = 0;
  /// Both are null unless the mode is blocking.
  virtual DemandLoader* demand_loader() { return nullptr; }
  virtual RutDemand* rut_demand() { return nullptr; }

  /// An Ask (runtime/control/requests.hpp) that reaches this terrain's events and ruts. Any thread
  /// may call.
  virtual std::function<std::vector<uint8_t>(RequestKind, const std::vector<uint8_t>&)> asker() = 0;
  /// Null if it is attached.
  virtual EmbeddedEvents* embedded_events() { return nullptr; }

  virtual bool is_loader_alive() const = 0;
  virtual bool is_superseded() const { return false; }
  virtual bool is_memory_locked() const = 0;

  /// The caller serialises these two, and takes no record that it holds already.
  virtual bool try_take(uint32_t record) = 0;
  virtual void drop(uint32_t record) = 0;
  virtual bool is_held(uint32_t record) const = 0;
};

/// Both throw Error.
std::unique_ptr<Host> open_embedded(const char* path, const uf_options& options);
std::unique_ptr<Host> open_attached(const char* name, const uf_options& options);

}  // namespace underfoot
