#include "drivers/io/vtk_xml.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace eddyline {
namespace {

static_assert(std::endian::native == std::endian::little);

std::string xml_opening(std::string_view type, std::string_view attributes) {
  return fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="{0}" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<{0}{1}{2}>
)",
                     type, attributes.empty() ? "" : " ", attributes);
}

/// Through one buffer, which spares fresh pages.
template <class T>
void write_rows(const NamedField& field, std::span<const Index> rows, RawFile& file) {
  constexpr std::size_t most_rows = 1 << 19;
  const Offset width = field.components;
  std::vector<T> buffer(std::min(most_rows, rows.size()) * width);
  for (std::size_t first = 0; first < rows.size(); first += most_rows) {
    const std::span<const Index> some = rows.subspan(first, std::min(most_rows, rows.size() - first));
    parallel_for(static_cast<Index>(some.size()), [&](Index cell) {
      for (int i = 0; i < width; ++i) buffer[cell * width + i] = static_cast<T>(field.values[some[cell] * width + i]);
    });
    file.write(std::span(buffer).first(some.size() * width));
  }
}

}  // namespace

VtkXmlFile::VtkXmlFile(std::string_view type, std::string_view attributes)
    : type_(type), xml_(xml_opening(type, attributes)) {}

void VtkXmlFile::add_line(std::string_view xml) { xml_.append(xml) += '\n'; }

void VtkXmlFile::declare(std::string_view type, std::string_view name, int components, std::uint64_t bytes) {
  add_line(fmt::format(R"(  <DataArray type="{}" Name="{}" NumberOfComponents="{}" format="appended" offset="{}"/>)",
                       type, name, components, offset_));
  sizes_.push_back(bytes);
  offset_ += sizeof bytes + bytes;
}

void VtkXmlFile::add_fields(const std::vector<NamedField>& fields, std::span<const Index> rows, VtkTypes types) {
  for (const NamedField& field : fields) {
    const auto add = [&]<class T>(T /*zero*/) {
      declare(vtk_type_name<T>, field.name, field.components, rows.size() * field.components * sizeof(T));
      writers_.emplace_back([&field, rows](RawFile& file) { write_rows<T>(field, rows, file); });
    };
    types.doubles ? add(double{}) : add(float{});
  }
}

void VtkXmlFile::add_numbers(const std::function<GlobalIndex(Index)>& number_of, std::span<const Index> rows,
                             VtkTypes types) {
  with_integer(types.long_numbers, [&]<class T>(T /*zero*/) {
    add_values<T>("cell", 1, std::ssize(rows), [number_of, rows](Offset cell) { return number_of(rows[cell]); });
  });
}

void VtkXmlFile::write(const std::filesystem::path& path) const {
  RawFile file(path, RawFile::Opening::anew);
  file.write(fmt::format("{}</{}>\n<AppendedData encoding=\"raw\">\n_", xml_, type_));
  for (std::size_t i = 0; i < writers_.size(); ++i) {
    file.write(std::span(&sizes_[i], 1));
    writers_[i](file);
  }
  file.write(std::string_view("\n</AppendedData>\n</VTKFile>\n"));
  file.close();
}

std::string vtk_xml_text(std::string_view type, std::string_view attributes, std::string_view lines) {
  return fmt::format("{}{}</{}>\n</VTKFile>\n", xml_opening(type, attributes), lines, type);
}

std::string declare_piece_arrays(const std::vector<NamedField>& fields, VtkTypes types) {
  std::string lines;
  for (const NamedField& field : fields) {
    lines += fmt::format("  <PDataArray type=\"Float{}\" Name=\"{}\" NumberOfComponents=\"{}\"/>\n",
                         types.doubles ? 64 : 32, field.name, field.components);
  }
  return lines + fmt::format("  <PDataArray type=\"Int{}\" Name=\"cell\"/>\n", types.long_numbers ? 64 : 32);
}

}  // namespace eddyline
