#include "cli/compile_report.hpp"

#include "base/error.hpp"
#include "cli/output.hpp"

namespace underfoot::cli {
namespace {

std::string tree_text(const CompileResult& result) {
  if (result.hazard_bytes == 0) return "";
  return fmt::format(" (the hazard tree adds {} and {:.2f} s)", size_text(result.hazard_bytes),
                     result.hazard_seconds);
}

Json volumes_json(const std::vector<FittedSource>& fitted) {
  Json list = Json::array();
  for (const FittedSource& source : fitted) {
    list.push(Json::object({{"source", source.name},
                            {"cut", source.cut},
                            {"fill", source.fill},
                            {"z", source.z ? Json(*source.z) : Json()}}));
  }
  return list;
}

}  // namespace

void print_compile_report(const std::filesystem::path& output, const CompileResult& result,
                          bool as_json) {
  if (as_json) {
    print_json(Json::object({{"output", output.string()},
                             {"content_hash", result.content_hash},
                             {"bytes", result.bytes},
                             {"zones", result.zones},
                             {"pages", result.pages},
                             {"posts", result.posts},
                             {"tolerance", result.tolerance},
                             {"volumes", volumes_json(result.fitted)},
                             {"hazard_bytes", result.hazard_bytes},
                             {"hazard_seconds", result.hazard_seconds}}));
  } else {
    print("{}: {}, {}, {}, {}, content {}\n", printable(output.string()),
          counted(result.zones, "zone"), counted(result.pages, "page"),
          counted(result.posts, "post"), size_text(result.bytes) + tree_text(result),
          result.content_hash);
  }
}

}  // namespace underfoot::cli
