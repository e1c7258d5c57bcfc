#include "format/deck_network.hpp"

#include <utility>

#include "format/bytes.hpp"
#include "format/database.hpp"
#include "format/packing.hpp"

namespace underfoot {
namespace {

constexpr char kName[] = "network of decks";
constexpr uint8_t kAllFlags = 2 * DeckNode::kJoinsNorth - 1;
constexpr int kWordPlanes = 4;

constexpr std::array kWords{&DeckNode::j, &DeckNode::i, &DeckNode::z};
constexpr std::array kBytes{&DeckNode::slope, &DeckNode::clearance, &DeckNode::flags};

/// Stores each word less the one before it.
void add_differences(std::vector<uint32_t> words, Plain& plain) {
  if (words.empty()) return;
  uint32_t last = 0;
  for (uint32_t& word : words) word = zigzag(word - std::exchange(last, word));
  plain.add_planes(words, kWordPlanes);
}

std::vector<uint32_t> take_differences(ByteReader& in, size_t count) {
  std::vector<uint32_t> words(count);
  for (int plane = 0; plane < kWordPlanes; ++plane) {
    const std::span<const uint8_t> bytes = in.get_bytes(count);
    for (size_t k = 0; k < count; ++k) words[k] |= uint32_t{bytes[k]} << 8 * plane;
  }
  uint32_t last = 0;
  for (uint32_t& word : words) word = last += unzigzag(word);
  return words;
}

void check(const DeckNetwork& network, const Lattice& lattice, const LeafGrid& grid) {
  const Box bounds = lattice.box(grid.level, grid.cells);
  const DeckNode* last = nullptr;
  for (const DeckNode& node : network.nodes) {
    require(last == nullptr || last->order() < node.order(), "its nodes are out of order");
    require(node.i < INT32_MAX && node.j < INT32_MAX &&
                bounds.contains(deck_sample_point(lattice, 2.0 * node.i, 2.0 * node.j)) &&
                std::abs(node.z * kLeafHeightUnit) <= kMaxHeight,
            "a node lies outside the terrain");
    require(node.clearance >= kLeastClearance && node.clearance <= kMostClearance &&
                node.slope <= kUprightSlope && node.flags <= kAllFlags,
            "a node's values are out of range");
    last = &node;
  }
  const std::vector<uint32_t>& closed = network.closed_leaves;
  require(std::ranges::adjacent_find(closed, std::greater_equal()) == closed.end() &&
              (closed.empty() || closed.back() / kLeavesPerTile < grid.tiles()),
          "its closed leaves are out of order or range");
}

}  // namespace

std::vector<uint8_t> encode_deck_network(const DeckNetwork& network) {
  Plain plain;
  std::vector<uint32_t> values(network.nodes.size());
  for (const auto member : kWords) {
    std::ranges::transform(network.nodes, values.begin(), member);
    add_differences(values, plain);
  }
  for (const auto member : kBytes) {
    std::ranges::transform(network.nodes, values.begin(), member);
    plain.add_planes(values, 1);
  }
  add_differences(network.closed_leaves, plain);

  ByteWriter out;
  out.put(static_cast<uint32_t>(network.nodes.size()));
  out.put(static_cast<uint32_t>(network.closed_leaves.size()));
  const std::vector<uint8_t> frame = pack(plain);
  out.put_bytes(frame.data(), frame.size());
  return out.take();
}

DeckNetwork decode_deck_network(std::span<const uint8_t> bytes, const Lattice& lattice,
                                const LeafGrid& grid) {
  ByteReader head(bytes);
  const size_t nodes = head.get<uint32_t>(), closed = head.get<uint32_t>();
  require(nodes <= kMaxDeckNodes && closed <= uint64_t(grid.cells.area()), "it is too large");
  const size_t size = nodes * (kWords.size() * kWordPlanes + kBytes.size()) + closed * kWordPlanes;
  const std::span<const uint8_t> plain = unpack(bytes.subspan(2 * sizeof(uint32_t)), size);
  require(plain.size() == size, "it ends early");

  ByteReader in(plain);
  DeckNetwork network;
  network.nodes.resize(nodes);
  for (const auto member : kWords) {
    const std::vector<uint32_t> words = take_differences(in, nodes);
    for (size_t k = 0; k < nodes; ++k) network.nodes[k].*member = static_cast<int32_t>(words[k]);
  }
  for (const auto member : kBytes) {
    const std::span<const uint8_t> values = in.get_bytes(nodes);
    for (size_t k = 0; k < nodes; ++k) network.nodes[k].*member = values[k];
  }
  network.closed_leaves = take_differences(in, closed);
  check(network, lattice, grid);
  return network;
}

DeckNetwork read_deck_network(const Database& database, const LeafGrid& grid) {
  const std::vector<uint8_t> bytes = database.read_part(kDeckPart, kName);
  DeckNetwork network;
  if (bytes.empty()) return network;
  database.decoding(
      kName, [&] { network = decode_deck_network(bytes, database.terrain().lattice, grid); });
  return network;
}

}  // namespace underfoot
