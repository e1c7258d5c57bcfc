// The 34 functions of FMI 2.0 co-simulation, over TerrainModel.
#include <cstddef>
#include <string_view>

#include "adapters/fmu/model.hpp"
#include "adapters/fmu/resource_uri.hpp"

namespace {

using underfoot::fmu::FmiVariable;
using underfoot::fmu::resource_folder;
using underfoot::fmu::TerrainModel;

enum FmiStatus { kFmiOk = 0, kFmiWarning = 1, kFmiDiscard = 2, kFmiError = 3 };
constexpr int kCoSimulation = 1;

struct FmiCallbacks {
  void (*logger)(void* environment, const char* instance, FmiStatus status, const char* category,
                 const char* format, ...);
  void* (*allocate_memory)(size_t count, size_t size);
  void (*free_memory)(void* memory);
  void (*step_finished)(void* environment, FmiStatus status);
  void* environment;

  /// The message is an argument, so a percent sign in it does no harm. An importer takes #r1# for
  /// the name of a variable, and ## for the sign itself.
  void log(const char* instance, FmiStatus status, const char* call,
           std::string_view message) const {
    if (logger == nullptr) return;
    std::string escaped;
    for (const char letter : message) escaped.append(letter == '#' ? 2 : 1, letter);
    logger(environment, instance, status,
           status == kFmiWarning ? "logStatusWarning" : "logStatusError", "%s: %s", call,
           escaped.c_str());
  }
};

struct FmuInstance {
  std::string name;
  FmiCallbacks callbacks;
  TerrainModel model;
};

/// Neither this nor its callers may be noexcept: a thread that is cancelled while the model waits
/// for a page unwinds through them.
template <class Action>
FmiStatus attempt(FmuInstance* fmu, const char* call, Action action) {
  if (fmu == nullptr) return kFmiError;
  try {
    action();
    return kFmiOk;
  } catch (const std::exception& error) {
    fmu->callbacks.log(fmu->name.c_str(), kFmiError, call, error.what());
    return kFmiError;
  }
}

FmiStatus unsupported(FmuInstance* fmu, const char* call) {
  return attempt(fmu, call, [] { throw std::runtime_error("this FMU does not offer it"); });
}

/// Visits the variables, each of which must be of the type `Value`, with their places in the call.
template <class Value, class Visit>
FmiStatus for_each(FmuInstance* fmu, const char* call, const unsigned* references, size_t count,
                   Visit visit) {
  return attempt(fmu, call, [&] {
    for (size_t at = 0; at < count; ++at) {
      const FmiVariable& variable = fmu->model.variable(references[at]);
      if (!std::holds_alternative<Value>(variable.start)) {
        throw std::runtime_error(variable.name + " is of another type");
      }
      visit(variable, at);
    }
  });
}

template <class Value, class Given>
FmiStatus get_all(FmuInstance* fmu, const char* call, const unsigned* references, size_t count,
                  Given* values) {
  return for_each<Value>(fmu, call, references, count, [&](const FmiVariable& variable, size_t at) {
    values[at] = std::get<Value>(fmu->model.get(variable));
  });
}

template <class Value, class Given>
FmiStatus set_all(FmuInstance* fmu, const char* call, const unsigned* references, size_t count,
                  const Given* values) {
  return for_each<Value>(fmu, call, references, count, [&](const FmiVariable& variable, size_t at) {
    fmu->model.set(variable, static_cast<Value>(values[at]));
  });
}

FmuInstance* instance(void* component) {
  return static_cast<FmuInstance*>(component);
}

}  // namespace

// The build defines FMI_EXPORT for the platform.
#define FMI_CALL extern "C" FMI_EXPORT

FMI_CALL const char* fmi2GetTypesPlatform() {
  return "default";
}
FMI_CALL const char* fmi2GetVersion() {
  return "2.0";
}

FMI_CALL void* fmi2Instantiate(const char* name, int type, const char* guid, const char* resources,
                               const void* functions, int /*visible*/, int /*logging*/) {
  const auto callbacks =
      functions != nullptr ? *static_cast<const FmiCallbacks*>(functions) : FmiCallbacks{};
  if (name == nullptr) name = "";
  try {
    if (type != kCoSimulation) throw std::runtime_error("this FMU is for co-simulation only");
    if (guid == nullptr || resources == nullptr) {
      throw std::runtime_error("the GUID or the location of the resources is missing");
    }
    return new FmuInstance{name, callbacks, TerrainModel(resource_folder(resources), guid)};
  } catch (const std::exception& error) {
    callbacks.log(name, kFmiError, __func__, error.what());
    return nullptr;
  }
}
FMI_CALL void fmi2FreeInstance(void* fmu) {
  delete instance(fmu);
}

// Errors and warnings are all that is logged, and they always are.
FMI_CALL int fmi2SetDebugLogging(void* fmu, int /*on*/, size_t /*count*/,
                                 const char* const* /*categories*/) {
  return attempt(instance(fmu), __func__, [] {});
}
FMI_CALL int fmi2SetupExperiment(void* fmu, int /*has_tolerance*/, double /*tolerance*/,
                                 double start_time, int /*has_stop_time*/, double /*stop_time*/) {
  return attempt(instance(fmu), __func__, [&] { instance(fmu)->model.set_start_time(start_time); });
}
FMI_CALL int fmi2EnterInitializationMode(void* fmu) {
  return attempt(instance(fmu), __func__, [] {});
}
FMI_CALL int fmi2ExitInitializationMode(void* fmu) {
  FmuInstance* own = instance(fmu);
  std::string warning;
  const FmiStatus status = attempt(own, __func__, [&] { warning = own->model.start(); });
  if (warning.empty()) return status;
  own->callbacks.log(own->name.c_str(), kFmiWarning, __func__, warning);
  return kFmiWarning;
}
FMI_CALL int fmi2DoStep(void* fmu, double time, double step, int /*no_earlier_state*/) {
  return attempt(instance(fmu), __func__, [&] { instance(fmu)->model.step(time, step); });
}
FMI_CALL int fmi2Terminate(void* fmu) {
  return attempt(instance(fmu), __func__, [] {});
}
FMI_CALL int fmi2Reset(void* fmu) {
  return attempt(instance(fmu), __func__, [&] { instance(fmu)->model.reset(); });
}

FMI_CALL int fmi2GetReal(void* fmu, const unsigned* references, size_t count, double* values) {
  return get_all<double>(instance(fmu), __func__, references, count, values);
}
FMI_CALL int fmi2GetInteger(void* fmu, const unsigned* references, size_t count, int* values) {
  return get_all<int>(instance(fmu), __func__, references, count, values);
}
FMI_CALL int fmi2GetBoolean(void* fmu, const unsigned* references, size_t count, int* values) {
  return get_all<bool>(instance(fmu), __func__, references, count, values);
}
FMI_CALL int fmi2GetString(void* fmu, const unsigned* references, size_t count,
                           const char** values) {
  const auto get = [&](const FmiVariable& variable, size_t at) {
    values[at] = instance(fmu)->model.text(variable).c_str();
  };
  return for_each<std::string>(instance(fmu), __func__, references, count, get);
}

FMI_CALL int fmi2SetReal(void* fmu, const unsigned* references, size_t count,
                         const double* values) {
  return set_all<double>(instance(fmu), __func__, references, count, values);
}
FMI_CALL int fmi2SetInteger(void* fmu, const unsigned* references, size_t count,
                            const int* values) {
  return set_all<int>(instance(fmu), __func__, references, count, values);
}
FMI_CALL int fmi2SetBoolean(void* fmu, const unsigned* references, size_t count,
                            const int* values) {
  return set_all<bool>(instance(fmu), __func__, references, count, values);
}
FMI_CALL int fmi2SetString(void* fmu, const unsigned* references, size_t count,
                           const char* const* values) {
  const auto set = [&](const FmiVariable& variable, size_t at) {
    instance(fmu)->model.set(variable, std::string(values[at] != nullptr ? values[at] : ""));
  };
  return for_each<std::string>(instance(fmu), __func__, references, count, set);
}

// A step is never pending or discarded, so there is no status to ask for. The standard's answer to
// that is "discard".
#define FMI_NO_STATUS(name)                                         \
  FMI_CALL int name(void* /*fmu*/, int /*kind*/, void* /*value*/) { \
    return kFmiDiscard;                                             \
  }
FMI_NO_STATUS(fmi2GetStatus)
FMI_NO_STATUS(fmi2GetRealStatus)
FMI_NO_STATUS(fmi2GetIntegerStatus)
FMI_NO_STATUS(fmi2GetBooleanStatus)
FMI_NO_STATUS(fmi2GetStringStatus)

// The description disowns these, but an importer may insist on finding them.
#define FMI_UNSUPPORTED(name, ...)                          \
  FMI_CALL int name(void* fmu __VA_OPT__(, ) __VA_ARGS__) { \
    return unsupported(instance(fmu), #name);               \
  }
FMI_UNSUPPORTED(fmi2CancelStep)
FMI_UNSUPPORTED(fmi2GetFMUstate, void**)
FMI_UNSUPPORTED(fmi2SetFMUstate, void*)
FMI_UNSUPPORTED(fmi2FreeFMUstate, void**)
FMI_UNSUPPORTED(fmi2SerializedFMUstateSize, void*, size_t*)
FMI_UNSUPPORTED(fmi2SerializeFMUstate, void*, char*, size_t)
FMI_UNSUPPORTED(fmi2DeSerializeFMUstate, const char*, size_t, void**)
FMI_UNSUPPORTED(fmi2GetDirectionalDerivative, const unsigned*, size_t, const unsigned*, size_t,
                const double*, double*)
FMI_UNSUPPORTED(fmi2SetRealInputDerivatives, const unsigned*, size_t, const int*, const double*)
FMI_UNSUPPORTED(fmi2GetRealOutputDerivatives, const unsigned*, size_t, const int*, double*)
