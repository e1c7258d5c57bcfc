// Embree under one set of names: Debian 12 has version 3, and Ubuntu 24.04 has version 4.
#pragma once

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

namespace underfoot::testing {

#if RTC_VERSION_MAJOR >= 4

using RayContext = RTCRayQueryContext;

inline void init_ray_context(RayContext& context) {
  rtcInitRayQueryContext(&context);
}

inline void intersect(RTCScene scene, RayContext& context, RTCRayHit& ray) {
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.context = &context;
  rtcIntersect1(scene, &ray, &arguments);
}

#else

using RayContext = RTCIntersectContext;

inline void init_ray_context(RayContext& context) {
  rtcInitIntersectContext(&context);
}

inline void intersect(RTCScene scene, RayContext& context, RTCRayHit& ray) {
  rtcIntersect1(scene, &context, &ray);
}

#endif

}  // namespace underfoot::testing
