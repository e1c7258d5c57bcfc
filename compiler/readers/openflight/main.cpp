// underfoot-openflight: reads an OpenFlight database for the compiler.

#include <iostream>
#include <osg/Notify>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "compiler/readers/mesh/model_stream.hpp"
#include "compiler/readers/openflight/branch.hpp"

int main(int count, char** words) {
  using namespace underfoot;
  if (count != 2 || words[1][0] == '-' || os::is_terminal(stdout)) {
    std::cerr
        << "This program is run by `underfoot`. Use: underfoot compile FILE.flt -o OUT.ufdb\n";
    return 2;
  }
  const std::string file = words[1];
  osg::setNotifyHandler(nullptr);
  try {
    mesh::write_model(openflight::flatten(openflight::read_scene(file), file), std::cout);
    if (std::cout.flush()) return 0;
    std::cerr << file << ": there is no room for its polygons; free some memory\n";
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
  } catch (const std::exception& error) {
    std::cerr << file << ": it cannot be read (" << error.what() << "); export it again\n";
  }
  return 2;
}
