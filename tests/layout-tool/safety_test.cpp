#include <arpa/inet.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>

#include "compiler/geo/gdal.hpp"
#include "layout-tool/server/http_server.hpp"
#include "tests/layout-tool/site.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/opendrive.hpp"
#include "tests/support/program.hpp"
#include "tests/support/roads.hpp"

namespace underfoot::testing::safety_test {
namespace {

namespace fs = std::filesystem;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

/// The real program, and raw requests to it.
class LayoutServer : public ::testing::Test {
 protected:
  LayoutServer() : process_(underfoot_command({"layout", site_.folder() / "site.toml"})) {
    const std::string url = process_.await_line("http://127.0.0.1:");
    const size_t slash = url.find('/', 7);
    host_ = url.substr(7, slash - 7);
    prefix_ = url.substr(slash);
    address_.sin_family = AF_INET;
    address_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address_.sin_port = htons(std::stoi(port()));
  }

  std::string port() const { return host_.substr(host_.find(':') + 1); }
  const sockaddr* address() const { return reinterpret_cast<const sockaddr*>(&address_); }

  std::string reply_to(const std::string& request) const {
    const Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
    EXPECT_EQ(::connect(socket.get(), address(), sizeof(address_)), 0);
    ::send(socket.get(), request.data(), request.size(), MSG_NOSIGNAL);
    std::string reply;
    std::array<char, 4096> buffer{};
    for (ssize_t got = 0; (got = ::read(socket.get(), buffer.data(), buffer.size())) > 0;) {
      reply.append(buffer.data(), got);
    }
    return reply;
  }
  std::string get(const std::string& path, const std::string& headers) const {
    return reply_to("GET " + path + " HTTP/1.1\r\n" + headers + "\r\n");
  }
  std::string own_host() const { return "Host: " + host_ + "\r\n"; }
  std::string post(const std::string& headers, const std::string& body = "") const {
    return reply_to("POST " + prefix_ + "api/cancel HTTP/1.1\r\n" + own_host() + headers + "\r\n" +
                    body);
  }
  std::string post_json(const std::string& body, const std::string& headers = "") const {
    return post(fmt::format("{}Content-Type: application/json\r\nContent-Length: {}\r\n", headers,
                            body.size()),
                body);
  }

  EditedSite site_;
  Process process_;
  std::string host_, prefix_;
  sockaddr_in address_{};
};

auto has_status(int status) {
  return StartsWith(fmt::format("HTTP/1.1 {} ", status));
}

TEST_F(LayoutServer, listens_on_loopback_alone_and_shares_its_port_with_nobody) {
  std::vector<std::string> addresses;
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream lines(table);
    for (std::string number, local, rest; lines >> number >> local && std::getline(lines, rest);) {
      if (local.ends_with(fmt::format(":{:04X}", std::stoi(port()))) &&
          rest.find(":0000 0A ") != std::string::npos) {
        addresses.push_back(local.substr(0, local.find(':')));
      }
    }
  }
  EXPECT_THAT(addresses, ::testing::ElementsAre(fmt::format("{:08X}", htonl(INADDR_LOOPBACK))));

  const Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
  const int yes = 1;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEPORT, &yes, sizeof(yes));
  EXPECT_NE(::bind(socket.get(), address(), sizeof(address_)), 0);
  EXPECT_THAT(refusal_of({"layout", site_.folder(), "--port", port()}), HasSubstr("is in use"));
  EXPECT_EQ(process_.stop(SIGINT).status, 0);
}

TEST_F(LayoutServer, wants_the_token_and_its_own_host_and_origin) {
  const std::string page = get(prefix_, own_host());
  EXPECT_THAT(page, has_status(200));
  EXPECT_THAT(page, HasSubstr("Content-Security-Policy: default-src 'none'; script-src 'self';"));
  EXPECT_THAT(get(prefix_, "Host: localhost:" + port() + "\r\n"), has_status(200));
  EXPECT_THAT(post_json(R"({"id": 1})", "Origin: http://" + host_ + "\r\n"), has_status(200));

  std::string wrong = prefix_;
  wrong[32] = wrong[32] == '0' ? '1' : '0';
  for (const std::string& path : {std::string("/"), wrong, prefix_.substr(0, 20)}) {
    EXPECT_THAT(get(path + "api/state", own_host()), has_status(403));
    EXPECT_THAT(get(path, own_host()), Not(HasSubstr(prefix_)));
  }
  for (const std::string& headers :
       {std::string(), "Host: other.invalid:" + port() + "\r\n",
        "Host: " + host_ + ".other.invalid\r\n", own_host() + "Host: other.invalid\r\n",
        own_host() + "Origin: null\r\n", own_host() + "Origin: http://127.0.0.1\r\n"}) {
    EXPECT_THAT(get(prefix_ + "api/state", headers), has_status(403)) << headers;
  }
  EXPECT_THAT(post_json(R"({"id": 1})", "Origin: http://other.invalid\r\n"), has_status(403));
  for (const char* path : {"site.toml", "../site.toml", "api/save"}) {
    EXPECT_THAT(get(prefix_ + path, own_host()), has_status(404));
  }

  Process other(underfoot_command({"layout", site_.folder()}));
  EXPECT_EQ(prefix_.size(), 34);
  EXPECT_THAT(other.await_line("http:"), Not(HasSubstr(prefix_.substr(0, 16))));
}

TEST_F(LayoutServer, refuses_too_many_headers_and_one_that_is_too_long) {
  const auto with_headers = [&](int count, size_t bytes) {
    std::string headers = own_host();
    for (int k = 1; k < count; ++k) headers += "X: " + std::string(bytes, 'x') + "\r\n";
    return get(prefix_, headers);
  };
  EXPECT_THAT(with_headers(96, 600), has_status(200));
  EXPECT_THAT(with_headers(101, 1), ContainsRegex("^HTTP/1.1 (431|400) "));
  EXPECT_THAT(with_headers(2, 8200), has_status(400));
  EXPECT_THAT(post_json(R"({"id": 1})" + std::string(100000, ' ')), has_status(200));
}

TEST_F(LayoutServer, refuses_a_body_that_is_too_large_too_deep_or_of_unknown_size) {
  const std::string json = "Content-Type: application/json\r\n";
  EXPECT_THAT(post(fmt::format("{}Content-Length: {}\r\n", json, tool::kMaxRequestBytes + 1)),
              has_status(413));
  EXPECT_THAT(post(json + "Content-Length: -1\r\n"), has_status(413));
  EXPECT_THAT(post(json + "Transfer-Encoding: chunked\r\n"), has_status(411));
  EXPECT_THAT(post(json + "Content-Encoding: gzip\r\nContent-Length: 0\r\n"), has_status(411));
  EXPECT_THAT(post(json), has_status(411));
  EXPECT_THAT(post("Content-Type: text/plain\r\nContent-Length: 0\r\n"), has_status(415));
  EXPECT_THAT(post_json(R"({"id": )" + std::string(100'000, '[')), HasSubstr("nested too deeply"));
  for (const char* body : {"[1]", "{", "null", R"({"id": "x"})"}) {
    EXPECT_THAT(post_json(body), has_status(400)) << body;
  }
  EXPECT_THAT(get(prefix_ + "api/state", own_host()), HasSubstr("site.toml"));
}

std::string mosaic_of(const std::string& tile, int relative) {
  return fmt::format(R"(<VRTDataset rasterXSize="33" rasterYSize="33">
    <GeoTransform>0, 1, 0, 33, 0, -1</GeoTransform><VRTRasterBand dataType="Float32" band="1">
    <SimpleSource><SourceFilename relativeToVRT="{}">{}</SourceFilename></SimpleSource>
    </VRTRasterBand></VRTDataset>)",
                     relative, tile);
}

/// A glTF triangle whose vertices are in another file.
std::string model_of(const std::string& uri) {
  return R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36, "uri": ")" +
         uri + R"("}]})";
}

/// Each input is made twice: leading to the folder "secret", and to a twin within the layout's.
class Fenced : public ::testing::Test {
 protected:
  Fenced() {
    const std::array<float, 9> corners{0, 0, 0, 0, 0, 9, 9, 0, 0};
    fs::create_directory(site_.folder() / "twin");
    for (const std::string target : {"secret", "site/twin"}) {
      write(target + "/dem.asc", plane_grid(33));
      write(target + "/crs.prj", "");
      write(target + "/corners.bin", {reinterpret_cast<const char*>(&corners), sizeof(corners)});
      TestRoad().write(site_.scratch() / target / "road.crg");
      write(target + "/roads.xml", xodr::Road().xml());
    }
  }

  void write(const std::string& name, const std::string& text) {
    site_.scratch().write(name, text);
  }

  /// Why the sources do not open with this one among them.
  std::string error_with(const std::string& path) {
    const Setting state =
        site_.edit(R"("source": [{"id": 0, "path": "dem.asc"}, {"path": ")" + path + "\"}]");
    return state.require("error").content + site_.failure_of("api/sources");
  }

  /// The inputs that lead to `target`, from the layout's folder.
  std::vector<std::string> make_inputs(const std::string& target, const std::string& name) {
    const fs::path at = site_.folder(), whole = fs::weakly_canonical(at / target);
    const std::string own = "site/" + name;
    fs::create_symlink(target + "/dem.asc", at / (name + "-link.asc"));
    fs::create_directory_symlink(target, at / (name + "-folder"));
    write(own + "-sidecar.asc", plane_grid(33));
    fs::create_symlink(target + "/crs.prj", at / (name + "-sidecar.prj"));
    write(own + "-relative.vrt", mosaic_of(target + "/dem.asc", 1));
    write(own + "-absolute.vrt", mosaic_of(whole / "dem.asc", 0));
    write(own + "-nested.vrt", mosaic_of(name + "-relative.vrt", 1));
    write(own + "-disguised.tif", mosaic_of(target + "/dem.asc", 1));
    write(own + "-masked.asc", plane_grid(33));
    write(own + "-masked.asc.msk", mosaic_of(target + "/dem.asc", 1));
    write(own + ".gltf", model_of(target + "/corners.bin"));
    write(own + ".crg", "$ROAD_CRG_FILE\n" + target + "/road.crg\n$\n");
    write(own + ".xodr", xodr::file("<include file='" + target + "/roads.xml'/>"));
    const xodr::Road measured{.more = "<surface><CRG mode='attached' file='" + target +
                                      "/road.crg'/></surface>"};
    write(own + "-crg.xodr", xodr::file(measured.xml()));
    std::vector<std::string> inputs{target + "/dem.asc", whole / "dem.asc", target + "/*.asc"};
    for (const char* end : {"-link.asc", "-l*.asc", "-folder/dem.asc", "-sidecar.asc",
                            "-relative.vrt", "-absolute.vrt", "-nested.vrt", "-disguised.tif",
                            "-masked.asc", ".gltf", ".crg", ".xodr", "-crg.xodr"}) {
      inputs.push_back(name + end);
    }
    return inputs;
  }

  EditedSite site_;
};

TEST_F(Fenced, reads_nothing_beyond_the_folder_however_it_is_reached) {
  for (const std::string& input : make_inputs("twin", "in"))
    EXPECT_EQ(error_with(input), "") << input;
  for (const std::string& input : make_inputs("../secret", "out")) {
    EXPECT_THAT(error_with(input), HasSubstr("beyond the layout's folder")) << input;
    EXPECT_THAT(site_.failure_of("api/compile"), HasSubstr("beyond the layout's folder")) << input;
  }
  for (const char* input : {"missing/../out-link.asc", "..\\\\secret\\\\dem.asc", ".*/secret/*.asc",
                            "out-f*/dem.asc", "/vsizip/twin/dem.asc"}) {
    EXPECT_THAT(error_with(input), ContainsRegex("beyond the|wildcard|not a local file")) << input;
  }
  EXPECT_THAT(site_.bytes("api/files", ""), Not(ContainsRegex("out-link|out-folder")));
  EXPECT_THAT(site_.bytes("api/files", ""), HasSubstr("in-link"));
}

TEST_F(Fenced, holds_the_sidecar_of_a_cloud_to_the_same_rule) {
  write("site/survey.las", "");
  fs::create_symlink("../secret/crs.prj", site_.folder() / "survey.prj");
  EXPECT_THAT(error_with("survey.las"), HasSubstr("beyond the layout's folder"));
}

TEST_F(Fenced, refuses_what_it_cannot_follow) {
  const std::string secret = site_.scratch() / "secret/dem.asc";
  write("site/special.vrt", mosaic_of("/vsisubfile/0," + secret, 0));
  write("site/scheme.vrt", mosaic_of("vrt://" + secret, 0));
  write("site/raw.vrt", R"(<VRTDataset rasterXSize="2" rasterYSize="2">
      <VRTRasterBand dataType="Byte" band="1" subClass="VRTRawRasterBand"/></VRTDataset>)");
  write("site/features.vrt", "<OGRVRTDataSource><OGRVRTLayer name=\"a\"><SrcDataSource>" + secret +
                                 "</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>");
  write("site/linked.flt", std::string("\0\1\0\4\0\x3F\0\4", 8));
  ASSERT_EQ(::mkfifo((site_.folder() / "pipe.asc").c_str(), 0600), 0);
  gdal::start();
  const std::string mosaic = mosaic_of(secret, 0), at = site_.folder();
  for (const std::string& name : {"/vsizip/" + at + "/a.zip/m.vrt", "/vsigzip/" + at + "/m.gz"}) {
    VSILFILE* file = VSIFOpenL(name.c_str(), "wb");
    ASSERT_NE(file, nullptr);
    VSIFWriteL(mosaic.data(), 1, mosaic.size(), file);
    VSIFCloseL(file);
  }
  write("site/m.vrt", mosaic);
  for (const char* name : {"a.tar", "a.tgz"}) {
    ASSERT_EQ(run_process({"tar", "-caf", name, "m.vrt"}, {.folder = at}).status, 0);
  }
  for (const char* input :
       {"special.vrt", "scheme.vrt", "raw.vrt", "features.vrt", "linked.flt", "pipe.asc", "a.zip",
        "a.zip/m.vrt", "m.gz", "a.tar", "a.tgz", "a.tgz/m.vrt"}) {
    EXPECT_THAT(error_with(input), HasSubstr("name it in the layout's file")) << input;
  }
  site_.edit(R"("crs": "+init=)" + secret + R"(:1", "source": [{"id": 0, "path": "dem.asc"}])");
  EXPECT_THAT(site_.failure_of("api/sources"), HasSubstr("crs may refer to a file"));
}

TEST_F(Fenced, holds_land_cover_rivers_and_saving_to_the_same_rule) {
  for (const std::string list : {"landcover", "river"}) {
    site_.edit(R"("source": [{"id": 0, "path": "dem.asc"}], ")" + list +
               R"(": [{"path": "../secret/dem.asc"}])");
    for (const char* job : {"api/sources", "api/rivers", "api/compile"}) {
      EXPECT_THAT(site_.failure_of(job), HasSubstr("beyond")) << list << job;
    }
    EXPECT_THAT(error_of([&] { site_.post("api/save"); }), HasSubstr("beyond"));
  }
}

TEST_F(Fenced, reads_what_the_first_layout_named_and_no_more) {
  const std::string layout = "[[source]]\npath = \"../secret/dem.asc\"\n";
  write("site/site.toml", layout);
  write("secret/other.asc", plane_grid(5));
  write("secret/site.toml", layout);
  write("site/second.toml", "[[source]]\npath = \"../secret/other.asc\"\n");
  EXPECT_EQ(site_.failure_of("api/compile"), "");
  EXPECT_THAT(error_with("../secret/other.asc"), HasSubstr("beyond"));
  for (const char* name : {"../secret/site.toml", "../secret/other.asc"}) {
    EXPECT_THAT(error_of([&] { site_.post("api/open", fmt::format(R"("name": "{}")", name)); }),
                HasSubstr("beyond"));
  }
  site_.post("api/open", R"("name": "second.toml")");
  EXPECT_THAT(site_.failure_of("api/sources"), HasSubstr("beyond"));
}

TEST_F(Fenced, writes_nothing_through_a_link) {
  write("secret/kept", "kept");
  for (const char* target : {"../secret/kept", "../secret/missing"}) {
    fs::remove(site_.folder() / "site.ufdb");
    fs::create_symlink(target, site_.folder() / "site.ufdb");
    EXPECT_THAT(site_.failure_of("api/compile"), HasSubstr("beyond"));
  }
  fs::remove(site_.folder() / "site.toml");
  fs::create_symlink("../secret/kept", site_.folder() / "site.toml");
  EXPECT_THAT(error_of([&] { site_.post("api/save"); }), HasSubstr("beyond"));
  EXPECT_EQ(read_file(site_.scratch() / "secret/kept"), "kept");
  EXPECT_FALSE(fs::exists(site_.scratch() / "secret/missing"));
}

}  // namespace
}  // namespace underfoot::testing::safety_test
