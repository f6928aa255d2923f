#include "kernels/trilinos/xml_list.hpp"

#include <fmt/core.h>

#include <Teuchos_XMLParameterListCoreHelpers.hpp>
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <regex>
#include <sstream>

#include "core/spelling.hpp"

namespace eddyline {
namespace {

constexpr std::size_t nowhere = std::string::npos;

/// The number after the first "line " of a parser's message, or zero.
long line_in(const std::string& message) {
  const std::string mark = "line ";
  const std::size_t at = message.find(mark);
  return at == nowhere ? 0 : std::strtol(message.c_str() + at + mark.size(), nullptr, 10);
}

long line_at(const std::string& xml, std::size_t position) {
  return position == nowhere ? 0 : 1 + std::count(xml.begin(), xml.begin() + position, '\n');
}

/// From its '<' to its '>'.
struct Tag {
  std::size_t begin = nowhere;
  std::size_t end = nowhere;
};

/// The first from `position` on that is no comment. Its end is `nowhere` if there is none.
Tag next_tag(const std::string& xml, std::size_t position) {
  std::size_t at = xml.find('<', position);
  while (at != nowhere && xml.compare(at, 4, "<!--") == 0) at = xml.find('<', xml.find("-->", at));
  return {at, xml.find('>', at)};
}

bool has_name(const std::string& tag, const std::string& name) {
  const std::size_t attribute = tag.find("name");
  const std::size_t quote = tag.find_first_of("\"'", attribute);
  return quote != nowhere && tag.compare(quote + 1, name.size() + 1, name + tag[quote]) == 0;
}

/// Teuchos reads as much of a number as it can, and would take "1,0e-8" for 1.
void require_whole_numbers(const std::string& xml, const std::string& file) {
  static const std::regex type(R"(\stype\s*=\s*["'](int|double|float)["'])");
  static const std::regex value(R"(\svalue\s*=\s*["']\s*([^"']*?)\s*["'])");
  static const std::regex integer(R"([+-]?\d+(\.0*)?)");
  static const std::regex real(R"([+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)");
  constexpr std::size_t longest_tag = 2000;  // The matcher needs stack for each character.
  for (Tag tag = next_tag(xml, 0); tag.end != nowhere; tag = next_tag(xml, tag.end)) {
    const std::string text = xml.substr(tag.begin, std::min(tag.end - tag.begin, longest_tag));
    std::smatch kind;
    std::smatch given;
    if (!std::regex_search(text, kind, type) || !std::regex_search(text, given, value)) continue;
    if (std::regex_match(given.str(1), kind[1] == "int" ? integer : real)) continue;
    throw InputError({file, line_at(xml, tag.begin)},
                     fmt::format("'{}' is not a number of type {}", given.str(1), kind.str(1)),
                     "write an int like 1000, and a double like 0.5 or 1e-8");
  }
}

}  // namespace

std::string teuchos_cause(const std::string& message) {
  const std::size_t test = message.rfind("Throw test that evaluated to true:");
  const std::size_t start = test == nowhere ? 0 : std::min(message.find('\n', test), message.size());
  std::istringstream words(message.substr(start));
  std::string cause;
  for (std::string word; words >> word;) cause.append(cause.empty() ? "" : " ").append(word);
  return cause;
}

XmlList::XmlList(const std::string& file, const std::string& xml) : file_(file), xml_(xml) {
  require_whole_numbers(xml_, file);
  try {
    list_ = *Teuchos::getParametersFromXmlString(xml_);
  } catch (const std::exception& error) {
    const std::string cause = teuchos_cause(error.what());
    throw InputError({file, line_in(cause)}, "not a Teuchos parameter list: " + cause);
  }
}

std::vector<std::string> XmlList::names() const {
  std::vector<std::string> found;
  for (const auto& entry : list_) found.push_back(entry.first);
  return found;
}

void XmlList::reject_other_than(const std::vector<std::string>& known) const {
  for (const std::string& name : names()) require_known(name, known);
}

void XmlList::require_known(const std::string& name, const std::vector<std::string>& known) const {
  if (std::find(known.begin(), known.end(), name) != known.end()) return;
  constexpr std::size_t longest_hint = 600;  // MueLu has hundreds of parameters.
  const std::string hint = spelling_hint(name, known);
  throw InputError(place_of(name), fmt::format("this list cannot have a parameter '{}'", name),
                   hint.size() <= longest_hint ? hint : "see the user's guide of MueLu for its parameters");
}

void XmlList::require_type(const std::string& name, const Teuchos::ParameterEntry& model) const {
  if (list_.getEntry(name).getAny(false).type() == model.getAny(false).type()) return;
  if (model.isType<double>() && list_.isType<int>(name)) return;
  reject(name, model.isList() ? "a ParameterList" : "of type " + model.getAny(false).typeName());
}

XmlList XmlList::sublist(const std::string& name) const {
  if (has(name) && !list_.isSublist(name)) reject(name, "a ParameterList");
  XmlList inner = *this;
  inner.list_ = has(name) ? list_.sublist(name) : Teuchos::ParameterList(name);
  inner.position_ = position_of(name);
  return inner;
}

std::string XmlList::text(const std::string& name, const std::string& otherwise) const {
  if (!has(name)) return otherwise;
  if (!list_.isType<std::string>(name)) reject(name, "of type string");
  return list_.get<std::string>(name);
}

std::string XmlList::choice(const std::string& name, const std::vector<std::string>& choices) const {
  const std::string given = text(name, choices.front());
  for (const std::string& candidate : choices) {
    if (lower_case(candidate) == lower_case(given)) return candidate;
  }
  throw InputError(place_of(name), fmt::format("'{}' cannot be '{}'", name, given), spelling_hint(given, choices));
}

double XmlList::positive(const std::string& name, double otherwise) const {
  if (!has(name)) return otherwise;
  if (list_.isType<int>(name)) return count(name, 0);
  if (!list_.isType<double>(name) || !(list_.get<double>(name) > 0)) reject(name, "a positive number of type double");
  return list_.get<double>(name);
}

int XmlList::count(const std::string& name, int otherwise) const {
  if (!has(name)) return otherwise;
  if (!list_.isType<int>(name) || list_.get<int>(name) < 1) reject(name, "a positive number of type int");
  return list_.get<int>(name);
}

std::vector<int> XmlList::integers(const std::string& name) const {
  if (list_.isType<int>(name)) return {list_.get<int>(name)};
  if (list_.isType<Teuchos::Array<int>>(name)) return list_.get<Teuchos::Array<int>>(name).toVector();
  return {};
}

std::size_t XmlList::position_of(const std::string& name) const {
  int depth = 0;
  for (Tag tag = next_tag(xml_, position_); tag.end != nowhere; tag = next_tag(xml_, tag.end)) {
    if (xml_[tag.begin + 1] == '/') {
      if (--depth == 0) break;
    } else if (std::isalpha(static_cast<unsigned char>(xml_[tag.begin + 1])) != 0) {
      if (depth == 1 && has_name(xml_.substr(tag.begin, tag.end - tag.begin), name)) return tag.begin;
      if (xml_[tag.end - 1] != '/') ++depth;
    }
  }
  return nowhere;
}

Place XmlList::place_of(const std::string& name) const { return {file_, line_at(xml_, position_of(name))}; }

void XmlList::reject(const std::string& name, const std::string& expected) const {
  throw InputError(place_of(name), fmt::format("'{}' must be {}", name, expected));
}

}  // namespace eddyline
