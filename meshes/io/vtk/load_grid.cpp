#include "meshes/io/vtk/load_grid.hpp"

#include <fmt/core.h>
#include <vtkLogger.h>
#include <vtkNew.h>
#include <vtkStringOutputWindow.h>
#include <vtkUnstructuredGridReader.h>
#include <vtkXMLUnstructuredGridReader.h>

#include <limits>
#include <new>

#include "meshes/io/vtk/check_counts.hpp"

namespace eddyline {
namespace {

/// Collects what VTK would print, for as long as it lives.
class Complaints {
 public:
  Complaints() {
    vtkLogger::SetStderrVerbosity(vtkLogger::VERBOSITY_OFF);
    vtkOutputWindow::SetInstance(window_);
  }
  Complaints(const Complaints&) = delete;
  Complaints& operator=(const Complaints&) = delete;
  ~Complaints() {
    vtkOutputWindow::SetInstance(usual_window_);
    vtkLogger::SetStderrVerbosity(vtkLogger::VERBOSITY_INFO);
  }

  /// The first, or nothing. VTK writes its source file on one line, and "vtkClass (address): message" on the next.
  std::string first() const {
    std::string text = window_->GetOutput();
    text.erase(0, text.find('\n') + 1);
    text = text.substr(0, text.find('\n'));
    if (text.starts_with("vtk") && text.find("): ") != std::string::npos) text.erase(0, text.find("): ") + 3);
    return text;
  }

 private:
  vtkSmartPointer<vtkOutputWindow> usual_window_ = vtkOutputWindow::GetInstance();
  vtkNew<vtkStringOutputWindow> window_;
};

template <class Reader>
vtkSmartPointer<vtkUnstructuredGrid> run(Reader& reader, const std::string& text) {
  const Complaints complaints;
  reader.ReadFromInputStringOn();
  reader.SetInputString(text);
  try {
    reader.Update();
  } catch (const std::bad_alloc&) {
    throw InputError({}, "the file asks for more memory than there is", "a count in it may be damaged");
  }
  const std::string complaint = complaints.first();
  if (complaint.empty()) return reader.GetOutput();

  Place place;
  constexpr std::string_view marker = " at line ";
  if (const std::size_t at = complaint.find(marker); at != std::string::npos) {
    std::from_chars(complaint.data() + at + marker.size(), complaint.data() + complaint.size(), place.line);
  }
  throw InputError(place, fmt::format("VTK cannot read this as an unstructured grid: {}", complaint));
}

}  // namespace

vtkSmartPointer<vtkUnstructuredGrid> load_grid(const std::filesystem::path& file) {
  Scanner in(file);
  if (in.peek().starts_with('<')) {
    check_xml_counts(in);
    return run(*vtkNew<vtkXMLUnstructuredGridReader>(), in.text());
  }
  if (in.text().size() > std::numeric_limits<int>::max())
    in.fail("a legacy VTK file may have at most 2 GB", "save it as .vtu");
  check_legacy_counts(in);
  vtkNew<vtkUnstructuredGridReader> reader;
  reader->ReadAllScalarsOn();
  reader->ReadAllFieldsOn();
  return run(*reader, in.text());
}

}  // namespace eddyline
