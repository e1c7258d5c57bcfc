#include "adapters/fmu/description.hpp"

#include <array>
#include <sstream>

#include "adapters/fmu/variables.hpp"
#include "underfoot/underfoot.h"

namespace underfoot::fmu {
namespace {

/// ` name="value"`, escaped.
template <class Value>
std::string attribute(const std::string& name, const Value& value) {
  std::ostringstream text;
  text << std::boolalpha << value;
  std::string escaped;
  for (const char letter : text.str()) {
    const bool special = letter == '"' || letter == '&' || letter == '<';
    escaped += special ? "&#" + std::to_string(letter) + ";" : std::string(1, letter);
  }
  return " " + name + "=\"" + escaped + "\"";
}

void write_variable(std::ostream& xml, const FmiVariable& variable, size_t reference) {
  constexpr std::array kTypeNames{"Real", "Integer", "Boolean", "String"};
  const char* causality = variable.is_parameter() ? "parameter"
                          : variable.is_input()   ? "input"
                                                  : "output";
  const char* variability = variable.is_parameter()                          ? "fixed"
                            : std::holds_alternative<double>(variable.start) ? "continuous"
                                                                             : "discrete";
  xml << "    <ScalarVariable" << attribute("name", variable.name)
      << attribute("valueReference", reference) << attribute("causality", causality)
      << attribute("variability", variability) << attribute("description", variable.description)
      << ">\n      <" << kTypeNames.at(variable.start.index());
  if (*variable.unit != '\0') xml << attribute("unit", variable.unit);
  if (!variable.is_output()) {
    std::visit([&](const auto& start) { xml << attribute("start", start); }, variable.start);
  }
  xml << "/>\n    </ScalarVariable>\n";
}

/// Parameters count only at the start. These lists number the variables from 1.
void write_unknowns(std::ostream& xml, const std::vector<FmiVariable>& variables, bool initial) {
  std::vector<size_t> known;
  for (size_t at = 0; at < variables.size(); ++at) {
    if (variables[at].is_input() || (initial && variables[at].is_parameter())) known.push_back(at);
  }
  for (size_t at = 0; at < variables.size(); ++at) {
    if (!variables[at].is_output()) continue;
    std::string indices;
    for (const size_t given : known) {
      if (!variables[at].depends_on(variables[given])) continue;
      indices += (indices.empty() ? "" : " ") + std::to_string(given + 1);
    }
    xml << "      <Unknown" << attribute("index", at + 1) << attribute("dependencies", indices)
        << "/>\n";
  }
}

}  // namespace

std::string model_description(const FmuSettings& settings, const std::string& identifier,
                              const std::string& summary) {
  std::ostringstream xml;
  xml << R"(<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" variableNamingConvention="structured")"
      << attribute("modelName", identifier) << attribute("guid", settings.guid)
      << attribute("description", summary)
      << attribute("generationTool", std::string("Underfoot ") + uf_version())
      << ">\n  <CoSimulation" << attribute("modelIdentifier", identifier)
      << attribute("needsExecutionTool", settings.attaches()) << R"(
    canHandleVariableCommunicationStepSize="true" canNotUseMemoryManagementFunctions="true"/>
  <UnitDefinitions>
    <Unit name="m"><BaseUnit m="1"/></Unit>
    <Unit name="rad"><BaseUnit rad="1"/></Unit>
    <Unit name="m/s"><BaseUnit m="1" s="-1"/></Unit>
    <Unit name="rad/s"><BaseUnit s="-1" rad="1"/></Unit>
    <Unit name="N"><BaseUnit kg="1" m="1" s="-2"/></Unit>
    <Unit name="N.m"><BaseUnit kg="1" m="2" s="-2"/></Unit>
  </UnitDefinitions>
  <LogCategories>
    <Category name="logStatusWarning"/>
    <Category name="logStatusError"/>
  </LogCategories>
  <DefaultExperiment startTime="0" stopTime="10" stepSize="0.001"/>
  <ModelVariables>
)";
  const std::vector<FmiVariable> variables = variables_of(settings);
  for (size_t at = 0; at < variables.size(); ++at) write_variable(xml, variables[at], at);
  xml << "  </ModelVariables>\n  <ModelStructure>\n    <Outputs>\n";
  write_unknowns(xml, variables, false);
  xml << "    </Outputs>\n    <InitialUnknowns>\n";
  write_unknowns(xml, variables, true);
  xml << "    </InitialUnknowns>\n  </ModelStructure>\n</fmiModelDescription>\n";
  return xml.str();
}

}  // namespace underfoot::fmu
