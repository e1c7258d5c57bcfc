// What opening a scene learns by reading a whole source, kept so that shards need not read it
// again.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "format/bytes.hpp"

namespace underfoot {

/// The scene is opened once to keep findings, and then by each shard to recall them. A finding has
/// a topic, which a reader takes in the same order both times, and an item of the reader's choice.
class Findings {
 public:
  virtual ~Findings() = default;

  /// If so, findings are recalled. Every check of the sources has been made too, and is skipped.
  virtual bool is_complete() const = 0;
  uint32_t next_topic() { return ++topics_; }

  /// Until it is complete: each item once, from one thread. Throws Error if the disk fails.
  virtual void keep(uint32_t /*topic*/, uint32_t /*item*/, std::span<const uint8_t> /*bytes*/) {}
  /// The rest are for when it is complete. They are thread-safe, and may be called as long as the
  /// scene lives. Throws Error.
  virtual std::vector<uint8_t> recall(uint32_t /*topic*/, uint32_t /*item*/) const { return {}; }
  /// Throws the Error for a source, called `name`, that is not what was found.
  virtual void refuse_change(const std::string& /*name*/) const {}

 private:
  uint32_t topics_ = 0;
};

/// Whether the scene was opened and checked before. `findings` may be null, here and below.
inline bool is_recalled(const Findings* findings) {
  return findings != nullptr && findings->is_complete();
}

/// What `find` returns, which is a plain value. It is not called if that can be recalled.
template <class Find>
auto found_once(Findings* findings, const Find& find) {
  using Value = decltype(find());
  if (findings == nullptr) return find();
  const uint32_t topic = findings->next_topic();
  if (findings->is_complete()) return ByteReader(findings->recall(topic, 0)).template get<Value>();
  const Value value = find();
  ByteWriter out;
  out.put(value);
  findings->keep(topic, 0, out.take());
  return value;
}

}  // namespace underfoot
