// The tree of named records that an FBX file is, whether text or binary.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace underfoot::mesh::fbx {

/// A number, a string or an array. It points into the file's bytes.
struct Value {
  /// The binary format's letter for the type. In a text file, '#' is a word and '*' an array.
  char type = 0;
  std::string_view bytes;
  uint32_t count = 0;  ///< Of an array's numbers.
  bool deflated = false;
};

struct Record {
  std::string_view name;
  std::vector<Value> values;
  std::vector<Record> children;

  /// The first child of that name, or else an empty record.
  const Record& operator[](std::string_view child) const;
  explicit operator bool() const { return !name.empty(); }
  /// Empty if there is no such value.
  std::string_view text(size_t index = 0) const;
};

/// Every call throws Error, with the place in the file, for what is damaged.
class File {
 public:
  File(std::string name, std::string bytes);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() = default;

  const Record& root() const { return root_; }

  double number(const Record& record, size_t index = 0) const;
  /// Exact, as an object's id must be.
  int64_t integer(const Record& record, size_t index = 0) const;
  /// The array that `record` holds. Empty for an empty record.
  std::vector<double> numbers(const Record& record) const;

  /// `place` points into the file's bytes, or is null.
  [[noreturn]] void fail(const char* place, const std::string& cause) const;
  [[noreturn]] void fail(const Record& record, const std::string& cause) const;

 private:
  const Value& value(const Record& record, size_t index) const;
  std::vector<double> binary_numbers(const Record& record, const Value& array) const;

  std::string name_, bytes_;
  bool binary_ = false;
  Record root_;
};

}  // namespace underfoot::mesh::fbx
