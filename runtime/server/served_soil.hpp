// A server's soil: the segment, the file of its ruts, and the thread that pages them.
#pragma once

#include "runtime/loader/loader_thread.hpp"
#include "runtime/loader/service.hpp"
#include "runtime/soil/rut_keeper.hpp"
#include "shm/soil_segment.hpp"

namespace underfoot {

class ServedSoil {
 public:
  /// Opens the file `ruts`, unless that is empty. It disturbs no client. Throws Error.
  ServedSoil(const Database& database, const ServiceOptions& options,
             const std::filesystem::path& ruts);
  ServedSoil(const ServedSoil&) = delete;
  ServedSoil& operator=(const ServedSoil&) = delete;
  ~ServedSoil();

  /// Makes or adopts the segment, and takes over the ruts that a killed server left. Call it before
  /// clients can attach, even with soil off. Throws Error.
  void begin(const Service& service);

  /// Pages the ruts while it lives, and then saves them all. It must not outlive the service.
  class Paging {
   public:
    Paging(ServedSoil& soil, const Scheduling& scheduling);
    Paging(const Paging&) = delete;
    Paging& operator=(const Paging&) = delete;
    ~Paging();

   private:
    ServedSoil& soil_;
    std::optional<LoaderThread> thread_;
  };

  /// Null if soil is off.
  RutKeeper* keeper() { return keeper_ ? &*keeper_ : nullptr; }

 private:
  std::string save_left_ruts(const SegmentNames& names, const SoilPlan& plan);
  void open_store(const SoilPlan& plan, const std::string& inherited);
  void merge_inherited(const std::string& path);
  void update_label();

  std::string content_hash_;
  ServiceOptions options_;
  bool has_named_file_, made_file_ = false;
  std::optional<RutStore> store_;
  std::optional<SoilSegment> segment_;
  SoilLabel label_;
  std::optional<RutKeeper> keeper_;
  const SoilReport* report_ = nullptr;
};

}  // namespace underfoot
