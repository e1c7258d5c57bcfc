#include "compiler/sources/scene.hpp"
