/// VTK's XML files, with their arrays appended as raw bytes. VTK's own writers want all arrays at once, in its types,
/// and pass over each on one thread.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/memory/large_vector.hpp"
#include "discretization/fields/flow_fields.hpp"
#include "drivers/io/raw_file.hpp"

namespace eddyline {

/// How the arrays of cells are stored. All pieces of a state have the same.
struct VtkTypes {
  bool doubles = true;
  bool long_numbers = false;  ///< Whether the cells' numbers need 64 bits.
};

template <class T>
constexpr std::string_view vtk_type_name = std::is_floating_point_v<T> ? (sizeof(T) == 8 ? "Float64" : "Float32")
                                           : sizeof(T) == 1            ? "UInt8"
                                           : sizeof(T) == 8            ? "Int64"
                                                                       : "Int32";

/// Calls `action` with a zero of the type that has 64 bits, or 32.
template <class Action>
void with_integer(bool is_long, const Action& action) {
  is_long ? action(std::int64_t{}) : action(std::int32_t{});
}

/// Arrays are made one at a time, while the file is written. What they are made from must live until then.
class VtkXmlFile {
 public:
  /// The data set's element has these attributes.
  VtkXmlFile(std::string_view type, std::string_view attributes);

  void add_line(std::string_view xml);
  /// `make()` gives a vector or a span of `count` values, with the components of each entry in turn.
  template <class Make>
  void add_array(std::string_view name, int components, Offset count, Make make) {
    using T = typename decltype(make())::value_type;
    declare(vtk_type_name<T>, name, components, count * sizeof(T));
    writers_.emplace_back([make](RawFile& file) { file.write(make()); });
  }
  /// Value i is `value(i)`.
  template <class T, class Value>
  void add_values(std::string_view name, int components, Offset count, Value value) {
    add_array(name, components, count, [=] { return large_vector<T>(count, value); });
  }

  /// The entries `rows` of each field.
  void add_fields(const std::vector<NamedField>& fields, std::span<const Index> rows, VtkTypes types);
  /// The array "cell".
  void add_numbers(const std::function<GlobalIndex(Index row)>& number_of, std::span<const Index> rows, VtkTypes types);

  /// Throws `ComputationError`.
  void write(const std::filesystem::path& path) const;

 private:
  void declare(std::string_view type, std::string_view name, int components, std::uint64_t bytes);

  std::string type_;
  std::string xml_;
  std::vector<std::uint64_t> sizes_;
  std::uint64_t offset_ = 0;
  std::vector<std::function<void(RawFile&)>> writers_;
};

/// The text of a file without arrays of its own, whose data set has these attributes and lines.
std::string vtk_xml_text(std::string_view type, std::string_view attributes, std::string_view lines);

/// What a file that joins pieces says of their `add_fields` and `add_numbers`. The fields need no values.
std::string declare_piece_arrays(const std::vector<NamedField>& fields, VtkTypes types);

}  // namespace eddyline
