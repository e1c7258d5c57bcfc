/* Underfoot: what is under a vehicle's wheels, in nanoseconds.
 *
 * Lengths are metres: x east, y north, z up. A call marked RT makes no system call, allocation or
 * lock and has no unbounded loop, when the terrain is attached or in UF_MODE_REALTIME.
 *
 * On Windows, paths and all other texts are UTF-8. What the library allocates, it frees itself.
 *
 * Every struct but uf_sample begins with struct_size, which the caller sets to its sizeof. In a
 * struct that the caller fills, 0 asks for a member's default.
 *
 * No call with valid arguments raises the floating-point exceptions invalid, overflow or division
 * by zero, so a program may trap them. Valid arguments include INFINITY where a call allows it, but
 * no x, y, frame or velocity beyond 1e300. A thread needs 64 KiB of stack. uf_cursor_wait() is the
 * only cancellation point, and no call is safe under asynchronous cancellation. */
#ifndef UNDERFOOT_UNDERFOOT_H
#define UNDERFOOT_UNDERFOOT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Calling without the linker's stub saves a jump, and a lazy binding in the first real-time call.
 */
#if defined(_WIN32)
#define UF_API
#elif defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__)
#define UF_API __attribute__((visibility("default"), noplt))
#elif defined(__GNUC__)
#define UF_API __attribute__((visibility("default")))
#else
#define UF_API
#endif

typedef struct uf_terrain uf_terrain; /* Shared by threads. */
typedef struct uf_cursor uf_cursor;   /* One per vehicle; used by one thread at a time. */
typedef int uf_result;                /* UF_OK, else a UF_ERR_* code; see uf_last_error(). */

enum {
  UF_OK = 0,
  UF_ERR_ARGUMENT = 1,
  UF_ERR_IO = 2,          /* The file is missing or cannot be read. */
  UF_ERR_FORMAT = 3,      /* Not a database, or a damaged one. */
  UF_ERR_VERSION = 4,     /* A file or server of a version that this library does not know. */
  UF_ERR_NO_SERVER = 5,   /* Nothing is served under that name. */
  UF_ERR_MEMORY = 6,      /* The budget or the machine has too little memory. */
  UF_ERR_NO_CURSOR = 7,   /* Every cursor is in use. */
  UF_ERR_TIMEOUT = 8,     /* The loader lives, but did not finish in time. */
  UF_ERR_LOADER_DEAD = 9, /* No loader serves this terrain now. */
  UF_ERR_PERMISSION = 10, /* The system forbids it. */
  UF_ERR_BUSY = 11,       /* The name is already served. */
  UF_ERR_BAD_PAGE = 12,   /* A page that is needed is damaged. */
  UF_ERR_INTERNAL = 13,
  UF_ERR_NO_ROUTE = 14, /* The request is sound, but no way leads there. */
  UF_ERR_LIMIT = 15     /* An event would pass a stated cap. */
};

/* Status: how far to trust an answer. 0 = within the tolerance that uf_info gives. */
enum {
  UF_COARSE = 1,           /* The page was not resident; see `error`. */
  UF_OUTSIDE = 2,          /* No terrain: a finite height from the nearest terrain, normal up. */
  UF_FILLED = 4,           /* The source had a void here, which the compiler filled. */
  UF_BELOW = 8,            /* z_ref is under every surface: the lowest is returned. */
  UF_BAD_INPUT = 16,       /* x or y is not finite, or z_ref is NaN: z is NaN. */
  UF_OVERLAY_UNKNOWN = 32, /* The terrain is right, but the overlay is missing. */
  UF_INEXACT = 64, /* A limit kept the database from holding its tolerance here; see `error`. */
  UF_DEGRADED = UF_COARSE | UF_OUTSIDE | UF_BAD_INPUT | UF_OVERLAY_UNKNOWN
};

/* Overlay. */
enum {
  UF_FLOODED = 1,
  UF_BURNED = 2,
  UF_PATCHED = 4,
  UF_DEFORMED = 8 /* A rut or an earthwork has moved this ground. */
};

/* The ids of the built-in materials, which never change. A layout's own start at
 * UF_MATERIAL_FIRST_CUSTOM. */
enum {
  UF_MATERIAL_DIRT = 0,
  UF_MATERIAL_ASPHALT = 1,
  UF_MATERIAL_CONCRETE = 2,
  UF_MATERIAL_COBBLE = 3,
  UF_MATERIAL_GRAVEL = 4,
  UF_MATERIAL_GRASS = 5,
  UF_MATERIAL_SHRUB = 6,
  UF_MATERIAL_FOREST = 7,
  UF_MATERIAL_SAND = 8,
  UF_MATERIAL_MUD = 9,
  UF_MATERIAL_SNOW = 10,
  UF_MATERIAL_ICE = 11,
  UF_MATERIAL_ROCK = 12,
  UF_MATERIAL_WATER = 13,
  UF_MATERIAL_FIRST_CUSTOM = 64
};

/* The most surfaces that can lie over one point. */
enum { UF_MAX_SURFACES = 16 };

typedef struct uf_sample { /* 64 bytes */
  double z;
  float nx, ny, nz;  /* Unit normal. */
  float error;       /* Bound on the height error with UF_COARSE or UF_INEXACT, else 0. */
  float friction;    /* The material's, after overlays. */
  float water_depth; /* Above this surface. */
  uint16_t material; /* See uf_material_get(). */
  uint8_t layer;     /* How many surfaces lie under this one at this point. */
  uint8_t overlay;
  uint32_t status;
  uint32_t generation; /* Of the overlay: how many events it had seen. */
  uint32_t reserved[5];
} uf_sample;

typedef struct uf_samples { /* Arrays of n; a NULL one is not computed. */
  size_t struct_size;
  double* z;
  float *nx, *ny, *nz, *error, *friction, *water_depth;
  uint16_t* material;
  uint8_t *layer, *overlay;
  uint32_t *status, *generation;
} uf_samples;

/* ---- Terrains ---- */

enum {
  UF_MODE_BLOCKING = 0, /* A miss loads at once: exact and repeatable, but not real-time. */
  UF_MODE_REALTIME = 1, /* A thread loads ahead of the cursors. */
  UF_MODE_ATTACHED = 2  /* A server does. Reported by uf_info; uf_attach() implies it. */
};

/* uf_attach() reads only `require_locked_memory`: the rest is the server's choice. */
typedef struct uf_options {
  size_t struct_size;
  int mode;                  /* UF_MODE_BLOCKING by default. */
  uint32_t max_cursors;      /* 256 by default, 4096 at most. */
  uint64_t memory;           /* Bytes for pages, summaries and cursors; 256 MiB by default. */
  double horizon_s;          /* How far ahead the loader looks; 3 s by default. */
  const char* loader_cpus;   /* The loader thread's processors, such as "2,4-5"; any by default. */
  int loader_priority;       /* Its SCHED_FIFO priority, 1 to 99; ordinary by default. */
  int require_locked_memory; /* Not 0: fail unless the memory can be locked. */
  uint64_t soil_memory;      /* Bytes for ruts, 1 MiB at least; 0, the default, is rigid ground. */
  double soil_spacing;       /* Between the nodes of ruts, 0.002 to 0.5; 0.02 m by default. */
} uf_options;

/* Opens a database in this process. `options` may be NULL. *out is NULL on failure. */
UF_API uf_result uf_open(const char* path, const uf_options* options, uf_terrain** out);
/* Attaches to `underfoot serve --name NAME`. `options` may be NULL. *out is NULL on failure. */
UF_API uf_result uf_attach(const char* name, const uf_options* options, uf_terrain** out);
/* Also destroys the terrain's remaining cursors. NULL is allowed. Other threads may be blocked in
 * uf_cursor_wait(), which then fails, but must be in no other call on the terrain or its cursors.
 */
UF_API void uf_close(uf_terrain* terrain);
/* The message of this thread's last failed call. Never NULL. */
UF_API const char* uf_last_error(void);
/* The library's version, such as "1.2.3". */
UF_API const char* uf_version(void);

enum { UF_SURFACE_LINEAR = 0, UF_SURFACE_SMOOTH = 1 };

/* Strings live as long as the terrain. */
typedef struct uf_info {
  size_t struct_size;
  const char* crs;          /* "EPSG:n" or WKT; "" in a local frame. */
  const char* content_hash; /* 32 hexadecimal digits. */
  double origin[3];         /* The layout's local frame. */
  double bounds[4];         /* xmin, ymin, xmax, ymax of the posts. */
  double z_min, z_max;      /* NaN in an endless world. */
  double base_spacing, finest_spacing;
  uint64_t pages, posts; /* 0 in an endless world. */
  uint32_t zones;
  uint32_t materials; /* Every id is below this; some may be unused. */
  int surface;        /* UF_SURFACE_* */
  int mode;           /* UF_MODE_* */
  int endless;
  /* How far an answer with status 0 may be from the sources, at more than 1 mm from an edge. NaN
   * for a file of release 0.1.0, which does not say. */
  double tolerance;
} uf_info;

UF_API uf_result uf_info_get(const uf_terrain* terrain, uf_info* out);

typedef struct uf_material {
  size_t struct_size;
  const char* name;   /* Lives as long as the terrain. */
  float friction;     /* Peak, dry. */
  float friction_wet; /* Peak, wet. */
  float rolling_resistance;
  float vegetation; /* Density, 0 to 1. */
  /* Bekker-Wong and Janosi values; all 0 on a rigid surface. */
  float soil_n;              /* Sinkage exponent. */
  float soil_kc;             /* N/m^(n+1). */
  float soil_kphi;           /* N/m^(n+2). */
  float soil_cohesion;       /* Pa. */
  float soil_friction_angle; /* Radians. */
  float soil_shear_modulus;  /* Metres. */
  float soil_stiffness;      /* Of unloading and re-loading, Pa/m. */
  float soil_damping;        /* Pa s/m. */
  float soil_depth;          /* Down to the firm base, metres. No rut is deeper. */
  float soil_wet_strength;   /* The share of kc, kphi and cohesion that is left when wet. */
} uf_material;

/* RT when it succeeds. UF_ERR_ARGUMENT for an id that the terrain does not have. */
UF_API uf_result uf_material_get(const uf_terrain* terrain, uint16_t id, uf_material* out);
UF_API uf_result uf_material_find(const uf_terrain* terrain, const char* name, uint16_t* id);

typedef struct uf_health {
  size_t struct_size;
  int loader_alive;         /* A loader holds this terrain, though it may be stalled. */
  int content_changed;      /* The name now serves another terrain: attach again to get it. */
  int memory_locked;        /* In this process. */
  int all_resident;         /* No answer can be coarse. */
  double loader_silence_s;  /* Since the loader last made progress; grows if it is stalled. */
  double loader_lag_s;      /* How long the loader has had pages waiting; 0 if it has none. */
  uint64_t memory;          /* Bytes in use, of the budget. */
  uint64_t slots;           /* A slot holds one sheet of a page, or some of its cut cells. */
  uint64_t slots_used;      /* By resident pages. */
  uint64_t pages_resident;  /* Now. */
  uint64_t pages_waiting;   /* Wanted by a cursor, and not resident yet. */
  uint64_t pages_loaded;    /* Since the terrain was first served; so are the next two. */
  uint64_t pages_evicted;   /* To make room. */
  uint64_t pages_late;      /* Loaded only after a cursor had missed them. */
  uint64_t pages_bad;       /* Unreadable or damaged now; they are answered as UF_COARSE. */
  uint32_t cursors;         /* In use, by all processes. */
  uint32_t max_cursors;     /* The most that there can be. */
  uint32_t loader_starts;   /* 1, and one more for each restart. */
  int32_t loader_pid;       /* As the loader sees it. */
  int loader_memory_locked; /* In the loader's process, which keeps it out of swap for all. */
} uf_health;

/* Makes system calls: call it beside the real-time loop, not in it. */
UF_API uf_result uf_health_get(const uf_terrain* terrain, uf_health* out);

typedef struct uf_page {
  double bounds[4]; /* xmin, ymin, xmax, ymax. */
  double spacing;
} uf_page;

/* For displays: writes the pages that are resident now, up to `capacity`, and sets *count to how
 * many there are. That is never more than uf_health's slots. */
UF_API uf_result uf_resident_pages(const uf_terrain* terrain, uf_page* out, size_t capacity,
                                   size_t* count);

/* ---- Cursors ---- */

UF_API uf_result uf_cursor_create(uf_terrain* terrain, uf_cursor** out);
/* NULL is allowed. It ends another thread's wait on this cursor, as uf_close() does. */
UF_API void uf_cursor_destroy(uf_cursor* cursor);
/* From now on this cursor's points, heights, normals and hints are in a frame with this origin,
 * turned counter-clockwise by yaw_rad. With a value that is not finite, every answer is
 * UF_BAD_INPUT until a good frame is set. */
UF_API void uf_cursor_set_frame(uf_cursor* cursor, double x, double y, double z, double yaw_rad);
/* RT. A query takes the highest surface at or below z_ref + allowance; 0.5 m by default. A
 * negative or NaN allowance counts as 0. */
UF_API void uf_cursor_set_allowance(uf_cursor* cursor, double metres);
UF_API double uf_cursor_allowance(const uf_cursor* cursor);
/* RT, optional. Without hints the loader estimates the motion from the queries. */
UF_API void uf_cursor_hint(uf_cursor* cursor, double x, double y, double vx, double vy);
/* For a teleport with no stall: ask for a disc, go on querying, and jump when it is ready. The disc
 * stays resident until the cursor has been in it and left, or asks for another. Asking for the
 * same one again is harmless. One that exceeds the cursor's share is never ready. Both RT. */
UF_API void uf_cursor_prefetch(uf_cursor* cursor, double x, double y, double radius);
UF_API int uf_cursor_ready(uf_cursor* cursor);
/* Asks for a disc and blocks until it is resident. Fails with UF_ERR_TIMEOUT, UF_ERR_MEMORY (the
 * disc exceeds this cursor's share), UF_ERR_BAD_PAGE or UF_ERR_LOADER_DEAD. The last is also
 * the result if another thread closes the terrain or destroys the cursor meanwhile. A thread may be
 * cancelled while it waits, and the cursor then stays usable. */
UF_API uf_result uf_cursor_wait(uf_cursor* cursor, double x, double y, double radius,
                                double timeout_s);

typedef struct uf_counters {
  size_t struct_size;
  uint64_t queries;   /* Points answered. */
  uint64_t coarse;    /* Of those, with UF_COARSE. */
  uint64_t outside;   /* With UF_OUTSIDE. */
  uint64_t bad_input; /* With UF_BAD_INPUT. */
} uf_counters;

/* RT when it succeeds. */
UF_API uf_result uf_cursor_counters(const uf_cursor* cursor, uf_counters* out);

/* Any process's cursor, as an operator sees it. Positions are in the database's coordinates. */
typedef struct uf_cursor_status {
  size_t struct_size;
  int in_use;    /* If 0, the rest is 0 too. */
  int32_t pid;   /* As its owner sees it. */
  double x, y;   /* The last query, to within a cell; NaN before the first. */
  double vx, vy; /* Hinted or estimated, as the loader has it. */
  uint64_t queries, coarse, outside, bad_input;
  uint64_t pages_wanted; /* By the look-ahead, within this cursor's share. */
} uf_cursor_status;

/* `index` is below uf_health's max_cursors. */
UF_API uf_result uf_cursor_status_get(const uf_terrain* terrain, uint32_t index,
                                      uf_cursor_status* out);

/* ---- Queries ---- */

/* RT. Returns the status. z_ref = INFINITY asks for the top surface. */
UF_API uint32_t uf_query(uf_cursor* cursor, double x, double y, double z_ref, uf_sample* out);
/* RT, vectorised, with the same bits as uf_query(). Returns the statuses ORed. z_ref may be NULL:
 * the top surface. The output arrays must not overlap the input. If x, y or out is NULL, or
 * struct_size is not set, it writes nothing and returns UF_BAD_INPUT. */
UF_API uint32_t uf_query_batch(uf_cursor* cursor, size_t n, const double* x, const double* y,
                               const double* z_ref, const uf_samples* out);
/* RT. Writes the surfaces at a point, lowest first, up to `capacity`. Returns how many there are:
 * 1 to UF_MAX_SURFACES. Where there is no terrain, or the input is bad, the one sample says so. */
UF_API size_t uf_query_all(uf_cursor* cursor, double x, double y, uf_sample* out, size_t capacity);

/* ---- Wheels and rays ---- */

enum {
  UF_CONTACT_SINGLE_POINT = 0, /* The nearest ground in the wheel's plane, by a local search. */
  UF_CONTACT_FOUR_POINT = 1,   /* A plane through points ahead, behind, left and right. */
  UF_CONTACT_ENVELOPING = 2    /* A circle against 101 points along the wheel, and ten across. */
};

typedef struct uf_wheel {
  size_t struct_size;
  double hub[3];
  double axle[3]; /* Of any length but 0, towards either side. */
  double radius;  /* Unloaded; 0.001 to 1000. */
  double width;   /* Of the tread, up to 1000; 0 is a thin disc. */
  int model;      /* UF_CONTACT_* */
} uf_wheel;

typedef struct uf_contact {
  size_t struct_size;
  double point[3];    /* In the wheel's plane. */
  double normal[3];   /* Unit, out of the ground. */
  double penetration; /* The radius less the distance from hub to point; negative when airborne. */
  float error;        /* The largest of uf_sample's, over the points that were used. */
  float friction;     /* This and the next five are uf_sample's, where the wheel touches. */
  float water_depth;
  uint16_t material;
  uint8_t layer;
  uint8_t overlay;
  uint32_t generation;
  uint32_t status; /* Of every point that was used, ORed. */
} uf_contact;

/* RT. Returns the status. The wheel's ground is the highest surface at or below its lowest point
 * plus the allowance, a limit that is kept between its hub and its top. With UF_BAD_INPUT, point
 * and penetration are NaN; if `out` is NULL or has no struct_size, nothing is written. */
UF_API uint32_t uf_wheel_contact(uf_cursor* cursor, const uf_wheel* wheel, uf_contact* out);

/* A status of rays only: `max_cells` ran out before a hit or the end, so this is not a miss. Cast
 * the same ray again, with `start` set to the `distance` that it reached. */
enum { UF_UNFINISHED = 256 };

enum { UF_RAY_LEAST_CELLS = 8, UF_RAY_DEFAULT_CELLS = 4096 };

typedef struct uf_ray {
  size_t struct_size;
  double origin[3];
  double direction[3]; /* Of any length but 0. */
  double length;       /* Metres from the origin to the end; above 0, and may be INFINITY. */
  double start;        /* Metres from the origin to where the search begins; 0 to `length`. */
  uint32_t max_cells;  /* Bounds the work: UF_RAY_DEFAULT_CELLS, and UF_RAY_LEAST_CELLS at least. */
} uf_ray;

typedef struct uf_ray_hit {
  size_t struct_size;
  int hit;         /* If 0, point is NaN, normal is up, and the surface's members are 0. */
  int from_below;  /* The ray met the underside of a surface, or the back of a wall. */
  int wall;        /* It met the side of a step, or a face that is too steep to stand on. */
  double distance; /* From the origin: to the hit, or as far as the ray was searched. */
  double point[3];
  double normal[3]; /* Unit, out of the ground or a wall's front, even from below. */
  float error;      /* The largest of uf_sample's, along the ray. */
  float friction;   /* This and the next five are uf_sample's, of the surface that was hit. */
  float water_depth;
  uint16_t material;
  uint8_t layer;
  uint8_t overlay;
  uint32_t generation;
  uint32_t status; /* A miss has UF_OUTSIDE if the ray passed where there is no terrain. */
} uf_ray_hit;

/* RT. Finds the first surface, wall or underside along the ray, and returns the status. With
 * UF_BAD_INPUT there is no hit and distance is NaN; if `out` is NULL or has no struct_size, nothing
 * is written.
 */
UF_API uint32_t uf_ray_cast(uf_cursor* cursor, const uf_ray* ray, uf_ray_hit* out);
/* RT. Casts n rays, as for a lidar's sweep, with the same bits as uf_ray_cast(). Returns the
 * statuses ORed. It is quickest when each ray is near the one before. Every ray needs the same
 * struct_size, or it is bad input. Of `out`, only the first needs one; if that is not set or `out`
 * is NULL, it writes nothing and returns UF_BAD_INPUT. */
UF_API uint32_t uf_ray_cast_batch(uf_cursor* cursor, size_t n, const uf_ray* rays, uf_ray_hit* out);

/* ---- Soft soil ---- */

/* A status of soil steps only, which comes with UF_OVERLAY_UNKNOWN: the pool of tiles had no room,
 * so some of this step's rut was not kept. */
enum { UF_RUT_LOST = 512 };

typedef struct uf_soil_wheel {
  size_t struct_size;
  double hub[3], axle[3]; /* The axle is of any length but 0, and at most 80 degrees from level. */
  double velocity[3];     /* Of the hub. */
  /* Rad/s, right-handed about `axle`: v / radius when rolling along +x with the axle along +y. */
  double spin;
  double radius, width; /* 0.001 to 1000. */
} uf_soil_wheel;

typedef struct uf_soil_force {
  size_t struct_size;
  double force[3], moment[3]; /* On the wheel, about its hub. */
  double sinkage; /* Of the wheel's lowest point, below the original surface; 0 above it. */
  uint32_t status;
} uf_soil_force;

/* RT. Presses a rigid wheel into the soil for dt seconds, above 0 and at most 1, and leaves its
 * rut. Returns the status. On a rigid material, on a deck, in a tunnel, or with soil off, the
 * contact is stiff and leaves no rut. The cursor knows each of up to 32 wheels again by its place.
 * With UF_BAD_INPUT nothing changes, force and moment are 0, and sinkage is NaN; if `out` is NULL
 * or has no struct_size, nothing is written. */
UF_API uint32_t uf_soil_step(uf_cursor* cursor, const uf_soil_wheel* wheel, double dt,
                             uf_soil_force* out);

/* A tile holds the ruts of a square of 31 spacings. With soil off, every member is 0. */
typedef struct uf_soil_info {
  size_t struct_size;
  uint64_t memory; /* Bytes in use. */
  double spacing;
  uint64_t tiles;           /* That the pool has room for. */
  uint64_t tiles_resident;  /* In the pool now. */
  uint64_t tiles_stored;    /* In the file now; some may be resident too. */
  uint64_t tiles_paged_out; /* Since the terrain was first served; so are the next three. */
  uint64_t tiles_paged_in;
  uint64_t tiles_damaged; /* Overwritten by a wild client, or unreadable in the file. */
  uint64_t steps_lost;    /* With UF_RUT_LOST. */
} uf_soil_info;

UF_API uf_result uf_soil_info_get(const uf_terrain* terrain, uf_soil_info* out);

/* None of these is RT, and each fails with UF_ERR_ARGUMENT if soil is off. They may be made from
 * any thread, while others step. An attached terrain asks its server, but the files are the
 * caller's. */

/* Writes every rut to a file, which `serve --ruts` takes too. */
UF_API uf_result uf_ruts_save(uf_terrain* terrain, const char* path);
/* Adds a file's ruts to the terrain's: the deeper of the two stays. The file must be of the same
 * database and soil spacing. One that is refused changes nothing. */
UF_API uf_result uf_ruts_load(uf_terrain* terrain, const char* path);
/* Removes every rut. */
UF_API uf_result uf_ruts_reset(uf_terrain* terrain);
/* Writes the ruts' depths in metres as a GeoTIFF, with a pixel for each node. `bounds` is xmin,
 * ymin, xmax, ymax in the database's coordinates, or NULL for all the ruts. */
UF_API uf_result uf_ruts_export(uf_terrain* terrain, const char* path, const double* bounds);

/* ---- Events ----
 *
 * None of these calls is RT. They may be made from any thread, while others query. Coordinates and
 * heights are the database's, whatever frame a cursor has. */

enum {
  UF_EVENT_FLOOD = 1,   /* level or stage; optionally at (else from the rivers) and id. */
  UF_EVENT_FIRE = 2,    /* at; optionally min_density, radius and fraction. */
  UF_EVENT_PATCH = 3,   /* bounds, or at and radius; friction or material; optionally z_range. */
  UF_EVENT_WEATHER = 4, /* wetness. */
  UF_EVENT_BARRIER = 5, /* line and crest. */
  UF_EVENT_RETREAT = 6, /* Drains the flood with this id, or every flood. */
  UF_EVENT_UNDO = 7,    /* Takes back the last event that still stands. */
  UF_EVENT_RESET = 8,   /* Takes back all of them. */
  UF_EVENT_CRATER = 9,  /* at, radius and depth. */
  UF_EVENT_BERM = 10    /* line, height and width. */
};

/* Which numbers of a uf_event are given, since 0 is a good height or coordinate. */
enum {
  UF_GIVEN_AT = 1,
  UF_GIVEN_LEVEL = 2,
  UF_GIVEN_STAGE = 4,
  UF_GIVEN_MIN_DENSITY = 8,
  UF_GIVEN_RADIUS = 16,
  UF_GIVEN_FRACTION = 32,
  UF_GIVEN_BOUNDS = 64,
  UF_GIVEN_FRICTION = 128,
  UF_GIVEN_Z_RANGE = 256,
  UF_GIVEN_WETNESS = 512,
  UF_GIVEN_CREST = 1024,
  UF_GIVEN_DEPTH = 2048,
  UF_GIVEN_HEIGHT = 4096,
  UF_GIVEN_WIDTH = 8192
};

typedef struct uf_event {
  size_t struct_size;
  int kind;       /* UF_EVENT_* */
  uint32_t given; /* UF_GIVEN_*, ORed. */
  const char* id; /* Names a flood; the same one again changes its height. May be NULL. */
  double at[2];
  double level;         /* An absolute height of the water. */
  double stage;         /* Its height above the river beside each place. */
  double min_density;   /* Of vegetation that burns, 0 to 1. */
  double radius;        /* Of a fire, a round patch or a crater. */
  double fraction;      /* Of the reachable vegetation that burns, nearest first. */
  double bounds[4];     /* xmin, ymin, xmax, ymax. */
  double z_range[2];    /* A patch lies only on surfaces between these heights; else on all. */
  double friction;      /* Of a patch, in any weather. */
  const char* material; /* Of a patch, or NULL. */
  double wetness;       /* 0 to 1: from each material's dry friction to its wet one. */
  double crest;         /* The height of a barrier's top. */
  const double* line;   /* x and y of each point of a barrier or a berm. */
  size_t line_points;
  double depth;  /* Of a crater's centre, below the ground. */
  double height; /* Of a berm's top, above the ground. */
  double width;  /* Of a berm, from foot to foot. */
} uf_event;

typedef struct uf_hazards {
  size_t struct_size;
  uint32_t generation;                       /* Events so far, with each undo and reset. */
  uint32_t floods, fires, patches, barriers; /* That stand now. */
  float wetness;
  double flooded_area, burned_area; /* Square metres; the burn in whole leaves. */
  double leaf_spacing;              /* 0 if the database has no hazard tree. */
  int has_rivers;
  char state_hash[36];     /* 32 hexadecimal digits: equal states have equal ones. */
  uint32_t craters, berms; /* That stand now. */
} uf_hazards;

/* Returns once every cursor's next query will see the event. An event that fails changes nothing.
 * An attached terrain asks its server. `after` may be NULL. */
UF_API uf_result uf_event_apply(uf_terrain* terrain, const uf_event* event, uf_hazards* after);
UF_API uf_result uf_hazards_get(uf_terrain* terrain, uf_hazards* out);
/* RT. The generation that a query would have now. */
UF_API uint32_t uf_generation(const uf_terrain* terrain);
/* The event that made a generation, from 1 to the present one. Its strings and line live until this
 * thread's next uf_event_get(). `time_s`, which may be NULL, gets its time in the run. */
UF_API uf_result uf_event_get(uf_terrain* terrain, uint32_t generation, uf_event* out,
                              double* time_s);

/* Embedded terrains only. Reads a scenario or a journal, and applies none of it yet. */
UF_API uf_result uf_events_load(uf_terrain* terrain, const char* path);
/* Applies the loaded events whose time is at most `time_s`; INFINITY applies them all. */
UF_API uf_result uf_events_advance(uf_terrain* terrain, double time_s);
/* Applies loaded events until the terrain has this generation, as a trace's row names it. It skips
 * a scenario's events that are refused, as the server of that run did. */
UF_API uf_result uf_events_advance_to_generation(uf_terrain* terrain, uint32_t generation);

/* ---- Vehicles and mobility ---- */

/* The members are the keys of a vehicle's file. The first four have no default. */
typedef struct uf_vehicle {
  size_t struct_size;
  double mass;           /* Kilograms, with its load. */
  uint32_t wheels;       /* All are driven, and bear the same load. */
  double power;          /* Watts, at the engine. */
  double width;          /* Of the body. */
  double max_slope;      /* Degrees; 30 by default. */
  double ford;           /* The deepest water that it can cross; none by default. */
  double wheel_radius;   /* By default, what is usual for the wheel's load. */
  double wheel_width;    /* 0.65 radii by default. */
  double clearance;      /* Under the body; 0.7 radii by default. */
  double max_speed;      /* On a road, in m/s; 25 by default. */
  double off_road_speed; /* Elsewhere; 40 % of max_speed by default. */
} uf_vehicle;

/* Reads a TOML file, and fills in the defaults. */
UF_API uf_result uf_vehicle_load(const char* path, uf_vehicle* out);

/* What keeps a vehicle from going faster, or stops it. */
enum {
  UF_LIMIT_NONE = 0, /* It has its top speed. */
  UF_LIMIT_SLOPE = 1,
  UF_LIMIT_SOIL = 2,
  UF_LIMIT_VEGETATION = 3,
  UF_LIMIT_WATER = 4,
  UF_LIMIT_FIRE = 5,
  UF_LIMIT_SURFACE = 6,  /* Hard ground that is rough or slippery. */
  UF_LIMIT_POWER = 7,    /* On a road that is nearly level. */
  UF_LIMIT_OBSTACLE = 8, /* A wall, a step, an edge, a barrier or an earthwork. */
  UF_LIMIT_OUTSIDE = 9   /* No terrain. */
};

typedef struct uf_mobility_request {
  size_t struct_size;
  const uf_vehicle* vehicle;
  double bounds[4]; /* xmin, ymin, xmax, ymax; the whole terrain by default. */
  double spacing; /* A leaf is halved until pixels are no wider. By default it suits the terrain. */
} uf_mobility_request;

typedef struct uf_mobility { /* The library's; later releases may add members. */
  size_t struct_size;
  size_t columns, rows;
  double bounds[4]; /* Of the pixels' outer edges. */
  double spacing;
  const float* speed;   /* In m/s, and 0 for no-go. Row by row from the south-west. */
  const uint8_t* limit; /* UF_LIMIT_*, likewise. */
  uint32_t generation;  /* That it shows. */
} uf_mobility;

/* Not RT. An attached terrain asks its server. *out is NULL on failure. */
UF_API uf_result uf_mobility_map(uf_terrain* terrain, const uf_mobility_request* request,
                                 uf_mobility** out);
/* NULL is allowed. */
UF_API void uf_mobility_free(uf_mobility* map);

/* ---- Routes ---- */

typedef struct uf_route_request {
  size_t struct_size;
  double from[2], to[2];
  double max_slope_deg; /* 30 by default. */
  double ford;          /* The deepest water that may be crossed; none by default. */
  int has_from_z;       /* Not 0: start on the surface that a query with z_ref = from_z takes. */
  int has_to_z;         /* Likewise. By default each end is on the top surface. */
  double from_z, to_z;
  /* If not NULL, the route is this vehicle's quickest and not the shortest. The vehicle has its own
   * limits, so max_slope_deg and ford must then be 0. */
  const uf_vehicle* vehicle;
} uf_route_request;

typedef struct uf_route { /* The library's; later releases may add members. */
  size_t struct_size;
  size_t points;
  const double *x, *y, *z;
  double length;       /* In plan. */
  uint32_t generation; /* That it was planned in. */
  double time;         /* That the vehicle takes, in seconds; NaN if there is none. */
} uf_route;

/* Not RT. Fails with UF_ERR_NO_ROUTE if no way leads there. *out is NULL on failure. */
UF_API uf_result uf_route_find(uf_terrain* terrain, const uf_route_request* request,
                               uf_route** out);
/* NULL is allowed. */
UF_API void uf_route_free(uf_route* route);

#ifdef __cplusplus
}
#endif

#endif
